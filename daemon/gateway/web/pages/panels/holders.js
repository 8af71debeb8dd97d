import { box, button, element, setText } from "../shared/dom.js";

/** @type {Record<string, string | undefined>} */
const HELD = { fixed: "Fixed", hold: "Held", pause: "Paused", goal: "Goal set" };
/** @type {Record<string, string | undefined>} */
const HOLDER = { game: "a game", operator: "the operator", script: "a script" };

/** @param {import("./status.js").Holder} holder */
const describe = ({ what, by, gone }) =>
  `${HELD[what] ?? what} by ${HOLDER[by] ?? by}${gone ? " that has gone" : ""}.`;

/** Who keeps the controls from adapting, and a button that frees them. */
export class Holders {
  #text = element("small", { className: "grow one-line holders" });
  #release;

  /** @param {import("./actions.js").Actions} actions */
  constructor(actions) {
    this.#release = button("Release", () => actions.run("release", {}, "Released."));
    this.root = box("line", this.#text, this.#release);
  }

  /** @param {import("./status.js").Station} station */
  show({ holders = [] }) {
    this.#text.title = holders.map(describe).join(" ") || "No game or script holds the controls.";
    setText(this.#text, this.#text.title);
    this.#text.dataset.tone = holders.some(({ gone }) => gone) ? "bad" : "plain";
    this.#release.disabled = !holders.length;
  }
}
