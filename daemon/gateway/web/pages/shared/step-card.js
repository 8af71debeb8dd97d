// Draws one step of a study. Every word comes from the step, and so from the study file.

import { box, button, element, minutes, setText } from "./dom.js";
import { directionOf } from "./language.js";

const FONT_SIZES_PX = [16, 15, 14, 13, 12];

/** @typedef {import("./steps.js").Step} Step */
/**
 * @typedef {object} StepActions
 * @property {() => void} begin
 * @property {(choice: string) => void} answer
 * @property {() => void} back
 */

/** @param {"h1" | "p" | "small" | "span"} tag @param {string} text */
const prose = (tag, text) => element(tag, { dir: directionOf(text) }, text);

/** Whether the daemon is counting the step down. @param {Step} step */
export const isCounting = (step) => step.running && (step.kind === "rest" || step.timed);

export class StepCard {
  #remaining = element("p", { className: "remaining", role: "timer", dir: "ltr" });
  #notice = element("p", { className: "warning", role: "status" });
  #root;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("resize", () => this.#fit());
  }

  /** @param {Step} step @param {string} controls how to play @param {StepActions} actions */
  build(step, controls, actions) {
    const { kind, words } = step;
    document.documentElement.lang = words.language || "en";
    if (step.title) document.title = step.title;
    const heading = prose("h1", kind === "off" ? "This station has no study." : step.text);
    heading.tabIndex = -1;
    const isGame = kind === "tutorial" || kind === "play";
    const starts = (isGame || kind === "rest") && !isCounting(step) && !step.elsewhere;
    const start = button(words.start, actions.begin, "primary");
    const back = button(words.back, actions.back, "back");
    for (const each of [start, back]) each.dir = directionOf(each.textContent ?? "");

    /** @type {HTMLElement[]} */
    const parts = [prose("small", step.title), heading, this.#notice, this.#remaining];
    if (step.elsewhere) parts.push(prose("p", words.elsewhere));
    else if (isGame) parts.push(prose("p", controls));
    if (starts) parts.push(start);
    if (kind === "question") parts.push(choices(step, actions), prose("small", words.choose));
    if (step.back) parts.push(back);
    if (step.count > 0 && kind !== "idle")
      parts.push(
        element("progress", { max: step.count, value: step.number, ariaLabel: words.progress }),
      );
    this.#fill(kind, heading.dir, ...parts);
    // No answer is focused: that would favour it, and a stray Enter would choose it.
    (starts ? start : heading).focus();
  }

  /** What changes while a step lasts. @param {Step} step */
  update(step) {
    setText(this.#notice, step.notice ?? "");
    this.#notice.dir = directionOf(step.notice ?? "");
    setText(this.#remaining, isCounting(step) ? minutes(Math.ceil(step.remaining ?? 0)) : "");
  }

  /** @param {string} text */
  showSaving(text) {
    this.#fill("saving", directionOf(text), prose("p", text));
  }

  /** Hands the card back to the game's own menu. */
  clear() {
    this.#root.classList.remove("step", "wide");
    this.#root.style.fontSize = this.#root.dir = "";
  }

  /** @param {string} kind @param {string} dir @param {HTMLElement[]} parts */
  #fill(kind, dir, ...parts) {
    const root = this.#root;
    root.replaceChildren(...parts);
    root.classList.add("step");
    root.dataset.kind = kind;
    Object.assign(root, { dir, hidden: false });
    this.#fit();
  }

  /** Widens the card, then shrinks its text. Beyond that the question scrolls, not its choices. */
  #fit() {
    const root = this.#root;
    if (!root.classList.contains("step")) return;
    const overflows = () =>
      [root, root.querySelector("h1")].some((it) => it && it.scrollHeight > it.clientHeight + 1);
    root.style.fontSize = "";
    root.classList.remove("wide");
    root.classList.toggle("wide", overflows());
    for (const size of FONT_SIZES_PX) if (overflows()) root.style.fontSize = `${size}px`;
  }

  /** One hand is enough. @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (this.#root.hidden || event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
    const buttons = [...this.#root.querySelectorAll("button")];
    if (event.key === "Backspace") buttons.find((each) => each.matches(".back"))?.click();
    const answers = buttons.filter((each) => each.value);
    if (!answers.length) return;
    const at = answers.findIndex((each) => each === document.activeElement);
    // Unshifted, AZERTY's top row types no digits, and other layouts type their own.
    const number = Number(/^Digit(\d)$/.exec(event.code)?.[1] ?? event.key);
    if (event.key === "ArrowDown") answers[(at + 1) % answers.length].focus();
    else if (event.key === "ArrowUp") answers.at(Math.max(at, 0) - 1)?.focus();
    else if (answers[number - 1]) answers[number - 1].click();
    else return;
    event.preventDefault();
  }
}

/** @param {Step} step @param {StepActions} actions */
function choices(step, actions) {
  const buttons = step.choices.map(({ choice, text }) =>
    element(
      "button",
      { value: choice, onclick: () => actions.answer(choice) },
      prose("span", text),
    ),
  );
  return box("choices", ...buttons);
}
