import { now, subscribe } from "../shared/socket.js";
import { HOME } from "./follow.js";

const STALE_S = 2.5;
const HOMING_S = 1;

/** The camera that the daemon asks for, which eases home when its messages stop. */
export class CameraFeed {
  #newest = HOME;
  #heardAt = -Infinity;

  /** @param {string} station */
  constructor(station) {
    subscribe("camera", { station }, (_kind, _station, message) => {
      this.#newest = message;
      this.#heardAt = now();
    });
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
}
