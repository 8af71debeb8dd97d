// A participant's side of a study. The daemon keeps the place, so a reload loses nothing.

import { box, button, element, messageOf, minutes, notice, setText } from "./dom.js";
import { Refusal, sleep } from "./requests.js";
import { now } from "./socket.js";

const POLL_S = 0.3;
/** Between two steps, so that a double click or a bouncing key cannot answer the next question. */
const BREATH_S = 0.6;

/**
 * @typedef {object} Step
 * @property {string} id
 * @property {"off" | "idle" | "check" | "rest" | "tutorial" | "play" | "question" | "done"} kind
 * @property {number} number
 * @property {number} count
 * @property {string} title
 * @property {string} text
 * @property {string | null} notice
 * @property {boolean} running
 * @property {boolean} timed
 * @property {number} seconds
 * @property {number | null} remaining
 * @property {Record<string, unknown> | null} settings
 * @property {{choice: string, text: string}[]} choices
 */

/**
 * @typedef {object} Game
 * @property {(step: Step) => Promise<import("./requests.js").Fields | null>} play
 *   gives the fields of `study_done`, or null once abandoned
 * @property {string} instructions shown with the tutorial
 * @property {() => void} abandon
 * @property {() => void} showOwnMenu when the station has no study
 */

export class Steps {
  /** What the card was built for. */
  #built = "";
  /** The id of the step that this page is playing or saving. @type {string | null} */
  #busyWith = null;
  #beginning = false;
  #finishedAt = -Infinity;
  #remaining = element("p", { className: "remaining", role: "timer" });
  #notice = element("p", { className: "warning", role: "status" });
  #card;
  #requests;
  #game;

  /**
   * @param {HTMLElement} card
   * @param {import("./requests.js").Requests} requests
   * @param {Game} [game] without one, games are played elsewhere and the daemon times them
   */
  constructor(card, requests, game) {
    this.#card = card;
    this.#requests = requests;
    this.#game = game;
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  async follow() {
    for (; ; await sleep(POLL_S)) {
      try {
        const { step } = await this.#requests.ask("study_step");
        this.#show(step);
      } catch (error) {
        notice(messageOf(error));
      }
    }
  }

  /** @param {Step} step */
  #show(step) {
    if (this.#beginning || step.id === this.#busyWith) return;
    if (now() - this.#finishedAt < BREATH_S) return;
    this.#busyWith = null;
    const counting = step.running && (step.kind === "rest" || step.timed);
    const wanted = step.kind === "off" ? "off" : `${step.id} ${step.text} ${counting}`;
    if (wanted !== this.#built) {
      this.#built = wanted;
      this.#game?.abandon();
      if (step.kind === "off" && this.#game) this.#game.showOwnMenu();
      else this.#build(step, counting);
    }
    setText(this.#notice, step.notice ?? "");
    setText(this.#remaining, counting ? minutes(Math.ceil(step.remaining ?? 0)) : "");
  }

  /** @param {Step} step @param {boolean} counting */
  #build(step, counting) {
    const text = step.kind === "off" ? "This station has no study." : step.text;
    const heading = element("h1", { tabIndex: -1 }, text);
    const starts = ["rest", "tutorial", "play"].includes(step.kind) && !counting;
    const start = button("Start", () => this.#begin(step), "primary");
    const card = this.#card;
    card.replaceChildren(element("small", {}, step.title ?? ""), heading, this.#notice);
    if (step.kind === "tutorial" && this.#game)
      card.append(element("p", {}, this.#game.instructions));
    card.append(this.#remaining, ...(starts ? [start] : []));
    if (step.kind === "question") card.append(...this.#choices(step));
    if (step.count > 0 && step.kind !== "idle")
      card.append(
        element("progress", { max: step.count, value: step.number, ariaLabel: "Progress" }),
      );
    card.classList.add("step");
    card.dataset.kind = step.kind;
    card.hidden = false;
    // No answer is focused: that would favour it, and a stray Enter would choose it.
    (starts ? start : heading).focus();
  }

  /** @param {Step} step */
  #choices(step) {
    const choices = step.choices.map(({ choice, text }) =>
      Object.assign(
        button(text, () => this.#finish(step.id, { choice })),
        { value: choice },
      ),
    );
    const hint = "Choose with ↑ ↓ and Enter, or press a number.";
    return [box("choices", ...choices), element("small", {}, hint)];
  }

  /** @param {Step} step */
  async #begin(step) {
    if (this.#beginning) return;
    this.#beginning = true;
    const game = step.kind === "rest" ? undefined : this.#game;
    /** @type {{step: Step} | void} */
    const reply = await this.#requests
      .ask("study_begin", { step: step.id, timed: !this.#game })
      .catch((error) => notice(messageOf(error)));
    this.#beginning = false;
    if (!reply) return;
    if (!game) return this.#show(reply.step);
    this.#busyWith = reply.step.id;
    this.#built = "";
    const fields = await game.play(reply.step);
    if (fields) await this.#finish(reply.step.id, fields);
  }

  /** @param {string} id @param {import("./requests.js").Fields} fields */
  async #finish(id, fields) {
    this.#busyWith = id;
    this.#finishedAt = now();
    this.#built = "";
    this.#card.replaceChildren(element("p", {}, "Saving…"));
    this.#card.dataset.kind = "saving";
    this.#card.hidden = false;
    await this.#requests.deliver("study_done", { step: id, ...fields }).catch((error) => {
      // A conflict only means that the study has moved on.
      if (!(error instanceof Refusal && error.code === "conflict")) notice(messageOf(error));
    });
    if (this.#busyWith === id) this.#busyWith = null;
  }

  /** One hand is enough. @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.repeat && event.key === "Enter") event.preventDefault();
    const choices = [...this.#card.querySelectorAll("button")].filter((each) => each.value);
    if (!choices.length || event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
    const at = choices.findIndex((each) => each === document.activeElement);
    if (event.key === "ArrowDown") choices[(at + 1) % choices.length].focus();
    else if (event.key === "ArrowUp") choices.at(Math.max(at, 0) - 1)?.focus();
    else choices[Number(event.key) - 1]?.click();
  }
}
