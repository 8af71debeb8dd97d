import { now } from "../shared/clock.js";
import { element, labelled, messageOf, setText } from "../shared/dom.js";
import { Refusal } from "../shared/requests.js";

/** The same command again within this is a bouncing key or a double click. */
const REPEAT_S = 1;

/** @type {Record<string, string | undefined>} */
const EXPLANATIONS = {
  unreachable: "affectd did not answer. Once it is back, check whether this took effect.",
  not_recording: "Nothing is being recorded. Start a session first.",
  forbidden: "The study sets this while a participant takes part.",
  unknown_station: "This station is no longer in the config.",
  unknown_op: "affectd has been upgraded. Reload this page.",
};

/** @param {string} text */
export const sentence = (text) =>
  text.replace(/^[a-z]+\b(?<!affectd)/, (word) => word[0].toUpperCase() + word.slice(1)) +
  (/[.?!]$/.test(text) ? "" : ".");

/** An error in the operator's terms, not the protocol's. @param {unknown} error */
export function explain(error) {
  const known = error instanceof Refusal && EXPLANATIONS[error.code];
  const plain = messageOf(error)
    .replace(/^'participant'/, "the code")
    .replace(/^'(\w+)'(?= (is|must|has))/, "the $1")
    .replace(/ from step '.*'/, ", so nothing was done");
  return known || sentence(plain);
}

/** Sends one station's operator requests, and says in `outcome` how the last one went. */
export class Actions {
  outcome = element("p", { className: "outcome", role: "status" });
  /** Per command: infinite while it is under way. @type {Map<string, number>} */
  #doneAt = new Map();

  /** @param {import("../shared/requests.js").Requests} requests @param {string} station */
  constructor(requests, station) {
    this.requests = requests;
    this.station = station;
  }

  /** @param {string} op @param {import("../shared/requests.js").Fields} [fields] */
  ask(op, fields) {
    return this.requests.ask(op, { station: this.station, ...fields });
  }

  /**
   * Resolves to whether it worked. A repeat does nothing, unless something new has been typed.
   * @param {string} op @param {import("../shared/requests.js").Fields} fields
   * @param {string} success @param {HTMLInputElement[]} used emptied on success
   */
  async run(op, fields, success, ...used) {
    const command = op + Object.keys(fields);
    const sinceS = now() - (this.#doneAt.get(command) ?? -Infinity);
    if (sinceS < (used.some((input) => input.value) ? 0 : REPEAT_S)) return false;
    this.#doneAt.set(command, Infinity);
    try {
      const { warnings = [] } = await this.ask(op, fields);
      this.say([success, ...warnings.map(sentence)].join(" "), warnings.length ? "warn" : "good");
      for (const input of used) input.value = "";
      // Whatever was done before this may rightly be done again.
      for (const [other, at] of this.#doneAt) if (at < Infinity) this.#doneAt.delete(other);
      this.#doneAt.set(command, now());
      return true;
    } catch (error) {
      this.say(explain(error), "bad");
      this.#doneAt.delete(command);
      return false;
    }
  }

  /** @param {string} text @param {"good" | "warn" | "bad"} tone */
  say(text, tone) {
    setText(this.outcome, text);
    this.outcome.dataset.tone = tone;
  }
}

/** @param {string} label @param {string} name @param {Partial<HTMLInputElement>} [properties] */
export function field(label, name, properties) {
  const input = element("input", { name, autocomplete: "off", dir: "auto", ...properties });
  if (input.required) input.pattern = ".*\\S.*";
  return { input, row: labelled(label, input) };
}

/** What was typed, or undefined, which leaves the field out of a request.
 * @param {{input: HTMLInputElement}} typedInto */
export const typed = ({ input }) => input.value.trim() || undefined;

/** @param {string} text */
export const submit = (text, className = "") => element("button", { className }, text);

/** Controls that are greyed together, and so keep their places.
 * @param {(Node | string)[]} children */
export const group = (...children) => element("fieldset", { className: "controls" }, ...children);

/** @param {string[]} headings @param {HTMLTableSectionElement} body */
export function table(headings, body) {
  const cells = headings.map((text) => element("th", {}, text));
  return element("table", {}, element("thead", {}, element("tr", {}, ...cells)), body);
}
