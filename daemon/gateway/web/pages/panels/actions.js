import { element, labelled, messageOf, setText } from "../shared/dom.js";

/** Sends one station's operator requests, and says in `outcome` how the last one went. */
export class Actions {
  outcome = element("p", { className: "outcome", role: "status" });
  #waiting = false;

  /** @param {import("../shared/requests.js").Requests} requests @param {string} station */
  constructor(requests, station) {
    this.requests = requests;
    this.station = station;
  }

  /**
   * Resolves to whether it worked. A second click while one is under way does nothing.
   * @param {string} op @param {import("../shared/requests.js").Fields} fields
   * @param {string} success @param {HTMLInputElement[]} used emptied on success
   */
  async run(op, fields, success, ...used) {
    if (this.#waiting) return false;
    this.#waiting = true;
    try {
      const { warnings = [] } = await this.requests.ask(op, { station: this.station, ...fields });
      this.#say([success, ...warnings].join(" "), warnings.length ? "plain" : "good");
      for (const input of used) input.value = "";
      return true;
    } catch (error) {
      this.#say(messageOf(error), "bad");
      return false;
    } finally {
      this.#waiting = false;
    }
  }

  /** @param {string} text @param {string} tone */
  #say(text, tone) {
    setText(this.outcome, text);
    this.outcome.dataset.tone = tone;
  }
}

/** @param {string} label @param {string} name @param {Partial<HTMLInputElement>} [properties] */
export function field(label, name, properties) {
  const input = element("input", { name, autocomplete: "off", ...properties });
  return { input, row: labelled(label, input) };
}

/** What was typed, or undefined, which leaves the field out of a request.
 * @param {{input: HTMLInputElement}} typedInto */
export const typed = ({ input }) => input.value.trim() || undefined;

/** @param {string} text */
export const submit = (text, className = "") => element("button", { className }, text);
