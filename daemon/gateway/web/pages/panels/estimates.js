import { box, button, element, figure, setLines, setText } from "../shared/dom.js";
import { isBlinded } from "./status.js";

/** Every model's estimate against its goal, as buttons that choose which one is plotted. */
export class Estimates {
  /** @type {Map<string, HTMLButtonElement>} */
  #buttons = new Map();
  #row = box("row estimates");
  #warnings = box("advice");
  #count = element("summary");
  #folded = element("details", {}, this.#count, this.#warnings);
  root = box("", this.#row, this.#folded);
  #choose;

  /** @param {(state: string) => void} choose */
  constructor(choose) {
    this.#choose = choose;
  }

  /** @param {import("./status.js").Station} station */
  show(station) {
    const estimates = Object.entries((!isBlinded(station) && station.estimates) || {});
    const states = estimates.map(([state]) => state);
    if (states.join() !== [...this.#buttons.keys()].join()) {
      this.#buttons = new Map(
        states.map((state) => [state, button("", () => this.#choose(state))]),
      );
      this.#row.replaceChildren(...this.#buttons.values());
    }
    const warnings = [...(station.warnings ?? [])];
    for (const [state, { value, target, warning }] of estimates) {
      const shown = /** @type {HTMLButtonElement} */ (this.#buttons.get(state));
      setText(
        shown,
        `${state} ${figure(value, 2)}${target === null ? "" : ` (goal ${figure(target, 2)})`}`,
      );
      if (warning) warnings.push(`${state}: ${warning}`);
    }
    this.#folded.hidden = !warnings.length;
    setText(this.#count, `Warnings about the models: ${warnings.length}`);
    setLines(this.#warnings, warnings);
  }
}
