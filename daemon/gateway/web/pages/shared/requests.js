import { now } from "./clock.js";
import { Socket } from "./socket.js";

const RESEND_S = 2;
const DEAD_LINK_S = 7;
const MOST_QUEUED = 4096;
const MOST_IN_FLIGHT = 32;
const CLOCK_ROUNDS = 4;
const ALIVE_EVERY_MS = 1000;

/** @typedef {Record<string, unknown>} Fields */
/**
 * @typedef {object} Pending
 * @property {Fields} request
 * @property {number | null} madeAt on the page's clock; null for one that is not kept
 * @property {number} sentAt
 * @property {(reply: any) => void} resolve
 * @property {(error: Refusal) => void} reject
 */

export class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

const unreachable = () => new Refusal("unreachable", "affectd cannot be reached. Is it running?");

/** Requests to the daemon. A failure rejects with a Refusal. */
export class Requests {
  /** Names this load of the page. */
  client = `web-${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
  /** Sent with every request. @type {Fields} */
  common = {};
  onRefusal = (/** @type {Refusal} */ _refusal) => {};
  /** @type {Map<string, Pending>} */
  #pending = new Map();
  /** The daemon's clock less the page's, once measured. @type {number | null} */
  #offset = null;
  #count = 0;
  #askedAt = 0;
  #socket;

  /** @param {"game" | "control"} route @param {string | null} token */
  constructor(route, token) {
    if (route === "game" && token) this.common.token = token;
    this.#socket = new Socket(route, route === "control" ? { token } : {}, {
      open: () => this.#measureClock(),
      message: (text) => this.#receive(JSON.parse(text)),
      close: () => this.#dropUnkept(),
    });
    setInterval(() => this.#check(), 250);
    addEventListener("beforeunload", (event) => {
      if (this.undelivered && !this.#socket.connected) event.preventDefault();
    });
  }

  /** From now on the page counts as a run of a game, so what it sets ends when another follows. */
  joinAsGame() {
    this.common.client = this.client;
    setInterval(() => this.ask("clock").catch(() => {}), ALIVE_EVERY_MS);
  }

  /** Fails when the link does, so that it cannot take effect long after it was meant.
   * @param {string} op @param {Fields} [fields] */
  ask(op, fields) {
    if (!this.#socket.connected) return Promise.reject(unreachable());
    return this.#queue(op, fields, null);
  }

  /** Stamped now, and kept through an outage. @param {string} op @param {Fields} [fields] */
  deliver(op, fields) {
    return this.#queue(op, fields, now());
  }

  /** Delivers what a game can go on without: a refusal goes to `onRefusal`, unless it only says
   * that nobody is recording. @param {string} op @param {Fields} [fields] */
  notify(op, fields) {
    return this.deliver(op, fields).catch((/** @type {Refusal} */ refusal) => {
      if (refusal.code !== "not_recording") this.onRefusal(refusal);
    });
  }

  get undelivered() {
    return [...this.#pending.values()].filter((each) => each.madeAt !== null).length;
  }

  /**
   * @param {string} op @param {Fields | undefined} fields @param {number | null} madeAt
   * @returns {Promise<any>}
   */
  #queue(op, fields, madeAt) {
    return new Promise((resolve, reject) => {
      if (madeAt !== null && this.#pending.size >= MOST_QUEUED) throw unreachable();
      const id = `${this.client}-${++this.#count}`;
      const request = { v: 1, id, op, ...this.common, ...fields };
      this.#pending.set(id, { request, madeAt, sentAt: -Infinity, resolve, reject });
      this.#flush();
    });
  }

  #flush() {
    if (!this.#socket.connected) return;
    let inFlight = 0;
    for (const pending of this.#pending.values()) {
      const { request, madeAt } = pending;
      if (madeAt !== null) {
        if (this.#offset === null || ++inFlight > MOST_IN_FLIGHT) continue;
        if (!Number.isNaN(this.#offset)) request.at = madeAt + this.#offset;
      }
      if (now() - pending.sentAt < RESEND_S) continue;
      pending.sentAt = now();
      if (this.#askedAt <= this.#socket.heardAt) this.#askedAt = now();
      this.#socket.send(request);
    }
  }

  /** A refusal, such as of the token, gives NaN: the waiting requests then go out unstamped. */
  async #measureClock() {
    let [quickest, offset] = [Infinity, NaN];
    try {
      for (let round = 0; round < CLOCK_ROUNDS; round++) {
        const start = now();
        const { clock } = await this.ask("clock");
        const trip = now() - start;
        if (trip < quickest) [quickest, offset] = [trip, clock - start - trip / 2];
      }
    } catch {
      if (!this.#socket.connected) return;
    }
    this.#offset = offset;
    this.#flush();
  }

  /** @param {{id: string, ok: boolean, error: {code: string, message: string}}} reply */
  #receive(reply) {
    const pending = this.#pending.get(reply.id);
    if (!pending || reply.error?.code === "busy") return;
    this.#pending.delete(reply.id);
    if (reply.ok) pending.resolve(reply);
    else pending.reject(new Refusal(reply.error.code, reply.error.message));
    this.#flush();
  }

  #dropUnkept() {
    this.#offset = null;
    for (const [id, pending] of this.#pending) {
      pending.sentAt = -Infinity;
      if (pending.madeAt !== null) continue;
      this.#pending.delete(id);
      pending.reject(unreachable());
    }
  }

  #check() {
    const { connected, heardAt } = this.#socket;
    if (connected && this.#askedAt > heardAt && now() - this.#askedAt > DEAD_LINK_S)
      this.#socket.reconnect();
    this.#flush();
  }
}
