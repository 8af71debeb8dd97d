import { now } from "../shared/clock.js";
import { subscribe } from "../shared/socket.js";
import { HOME } from "./follow.js";

const STALE_S = 2.5;
const HOMING_S = 1;

/** A stage's host that is one of affectd's stations. Its controls ease home when messages stop. */
export class DaemonHost {
  #newest = HOME;
  /** The station's controls, which need not be the game's. @type {string[]} */
  #names = [];
  #heardAt = -Infinity;

  /** @param {import("../shared/requests.js").Requests} requests @param {string} station */
  constructor(requests, station) {
    this.requests = requests;
    requests.joinAsGame();
    subscribe("camera", { station }, (_kind, _station, { controls, smoothing }) => {
      this.#newest = { ...HOME, ...controls, smoothing: smoothing ?? HOME.smoothing };
      this.#names = Object.keys(controls);
      this.#heardAt = now();
    });
  }

  /** Shows this until the daemon's next message. @param {import("./follow.js").Steering} steering */
  expect(steering) {
    this.#newest = steering;
  }

  get lost() {
    return now() - this.#heardAt > STALE_S;
  }

  /** @returns {import("./follow.js").Steering} */
  get steering() {
    const kept = Math.exp(-Math.max(0, now() - this.#heardAt - STALE_S) / HOMING_S);
    const eased = { ...HOME };
    for (const key of /** @type {(keyof typeof HOME)[]} */ (Object.keys(HOME)))
      eased[key] += kept * (this.#newest[key] - HOME[key]);
    return eased;
  }

  /** Those that the station has. @param {Record<string, number>} values */
  own(values) {
    return Object.fromEntries(
      Object.entries(values).filter(([name]) => this.#names.includes(name)),
    );
  }

  /** @param {Record<string, number>} values */
  shown(values) {
    this.requests.ask("shown", this.own(values)).catch(() => {});
  }

  /** @param {string} name @param {number} value @param {object} data */
  event(name, value, data) {
    this.requests.notify("event", { name, value, data });
  }
}
