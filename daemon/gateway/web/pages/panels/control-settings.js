import { box, element, form, setText, significant } from "../shared/dom.js";
import { submit, table } from "./actions.js";
import { isBlinded, takesPart } from "./status.js";

/** @param {string} control @param {string} what */
const numberField = (control, what) =>
  element("input", {
    type: "number",
    step: "any",
    name: `${control}-${what}`,
    ariaLabel: `${control}, ${what}`,
  });

/** @param {string} name */
const controlRow = (name) => ({
  name,
  value: element("span"),
  min: numberField(name, "min"),
  max: numberField(name, "max"),
  fixed: numberField(name, "fixed"),
});

/** @param {HTMLInputElement} input */
const numberIn = (input) => (input.value ? input.valueAsNumber : undefined);

/** Each control's value and limits. A field is empty until it is to change, with the limit in force
 * as its placeholder, so it never shows one that is not. */
export class ControlSettings {
  /** @type {ReturnType<typeof controlRow>[]} */
  #rows = [];
  #body = element("tbody");
  #fields;
  #actions;

  /** @param {import("./actions.js").Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    const hint = element("small", {}, "Fixing one control stops them all, until Release.");
    this.#fields = element(
      "fieldset",
      {},
      form(
        () => this.#apply(),
        table(["Control", "Now", "Least", "Most", "Fix at"], this.#body),
        box("line", submit("Apply"), hint),
      ),
    );
    const title = element("summary", {}, "Limit or fix the controls");
    this.root = element("details", { className: "control-settings" }, title, this.#fields);
  }

  async #apply() {
    const limited = this.#rows.filter(({ min, max }) => min.value || max.value);
    const fixed = this.#rows.filter((row) => row.fixed.value);
    if (limited.length) {
      const ranges = Object.fromEntries(
        limited.map(({ name, min, max }) => [name, { min: numberIn(min), max: numberIn(max) }]),
      );
      const used = limited.flatMap(({ min, max }) => [min, max]);
      if (!(await this.#actions.run("ranges", ranges, "Limits changed.", ...used))) return;
    }
    if (!fixed.length) return;
    const camera = Object.fromEntries(fixed.map((row) => [row.name, numberIn(row.fixed)]));
    await this.#actions.run("fixed", { camera }, "Fixed.", ...fixed.map((row) => row.fixed));
  }

  /** @param {string[]} names */
  #build(names) {
    this.#rows = names.map(controlRow);
    const cells = this.#rows.map(({ name, value, min, max, fixed }) =>
      [name, value, min, max, fixed].map((part) => element("td", {}, part)),
    );
    this.#body.replaceChildren(...cells.map((row) => element("tr", {}, ...row)));
  }

  /** @param {import("./status.js").Station} station */
  show(station) {
    const ranges = station.ranges ?? {};
    const names = Object.keys(ranges);
    if (names.join() !== this.#rows.map(({ name }) => name).join()) this.#build(names);
    this.#fields.disabled = takesPart(station.study);
    for (const { name, value, min, max } of this.#rows) {
      setText(value, isBlinded(station) ? "hidden" : significant(station.controls?.[name]));
      min.placeholder = String(ranges[name].min);
      max.placeholder = String(ranges[name].max);
    }
  }

  showOutage() {
    this.#fields.disabled = true;
    for (const { value } of this.#rows) setText(value, "–");
  }
}
