import { now } from "./clock.js";
import { address } from "./dom.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
const CONNECT_MS = 5000;

/** A WebSocket that reconnects by itself. */
export class Socket {
  connected = false;
  heardAt = now();
  #url;
  #listener;
  #retryMs = FIRST_RETRY_MS;
  #timer = 0;
  /** @type {WebSocket | undefined} */
  #socket;

  /**
   * @param {string} route
   * @param {Record<string, string | null | undefined>} parameters
   * @param {{message(text: string): void, open?(): void, close?(): void}} listener
   */
  constructor(route, parameters, listener) {
    this.#url = address(`/ws/${route}`, parameters).replace(/^http/, "ws");
    this.#listener = listener;
    this.#connect();
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(this.#url));
    this.#timer = setTimeout(() => this.reconnect(), CONNECT_MS);
    socket.onclose = () => this.reconnect();
    socket.onopen = () => {
      clearTimeout(this.#timer);
      this.connected = true;
      this.heardAt = now();
      this.#retryMs = FIRST_RETRY_MS;
      this.#listener.open?.();
    };
    socket.onmessage = (event) => {
      this.heardAt = now();
      this.#listener.message(event.data);
    };
  }

  /** Does not wait for the old connection, which on a dead link takes minutes to close. */
  reconnect() {
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    this.connected = false;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    this.#listener.close?.();
  }

  /** @param {object} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }
}

const FEED_SILENCE_S = 5;

/**
 * Both feeds speak at least once a second, so silence means a dead link.
 * @param {"camera" | "monitor"} route
 * @param {{station?: string, token?: string | null}} parameters
 * @param {(kind: string, station: string, message: any) => void} receive
 */
export function subscribe(route, parameters, receive) {
  const socket = new Socket(route, parameters, {
    message(text) {
      const space = text.indexOf(" ");
      const [kind, station = ""] = text.slice(0, space).split("/");
      receive(kind, station, JSON.parse(text.slice(space + 1)));
    },
  });
  setInterval(() => {
    if (socket.connected && now() - socket.heardAt > FEED_SILENCE_S) socket.reconnect();
  }, 1000);
}
