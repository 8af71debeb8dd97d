// A participant's side of a study. The daemon keeps the place, so a reload loses nothing.

import { now, sleep } from "./clock.js";
import { messageOf, notice } from "./dom.js";
import { Refusal } from "./requests.js";
import { isCounting, StepCard } from "./step-card.js";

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
 * @property {boolean} back whether an earlier answer can be changed
 * @property {boolean} elsewhere whether another page or game is playing it
 * @property {Record<string, string>} words
 */

/**
 * @typedef {object} Game
 * @property {(step: Step) => Promise<import("./requests.js").Fields | null>} play
 *   gives the fields of `study_done`, or null once abandoned
 * @property {string} instructions shown before each game, unless the study file has its own
 * @property {() => void} abandon
 * @property {() => void} showOwnMenu when the station has no study
 */

/** @param {unknown} error @param {string} code */
const refusedAs = (error, code) => error instanceof Refusal && error.code === code;

export class Steps {
  /** What the card was built for. */
  #built = "";
  /** The id of the step that this page is playing or saving. @type {string | null} */
  #busyWith = null;
  #asking = false;
  #finishedAt = -Infinity;
  /** The newest step's, which outlast the connection. @type {Record<string, string | undefined>} */
  #words = {};
  #card;
  #requests;
  #game;

  /**
   * @param {HTMLElement} card
   * @param {import("./requests.js").Requests} requests
   * @param {Game} [game] without one, games are played elsewhere and the daemon times them
   */
  constructor(card, requests, game) {
    this.#card = new StepCard(card);
    this.#requests = requests;
    this.#game = game;
    requests.onRefusal = (refusal) => this.#complain(refusal);
  }

  async follow() {
    for (let failed = false; ; await sleep(POLL_S)) {
      try {
        const step = await this.#ask("study_step");
        if (failed) notice("");
        failed = false;
        this.#show(step);
      } catch (error) {
        failed = true;
        this.#complain(error);
      }
    }
  }

  /** @param {string} op @param {import("./requests.js").Fields} [fields] @returns {Promise<Step>} */
  async #ask(op, fields) {
    const { client } = this.#requests;
    return (await this.#requests.ask(op, { client, ...fields })).step;
  }

  /** @param {unknown} error */
  #complain(error) {
    const { offline, failed } = this.#words;
    notice((refusedAs(error, "unreachable") ? offline : failed) ?? messageOf(error));
  }

  /** @param {Step} step */
  #show(step) {
    this.#words = step.words;
    if (this.#asking || (step.id === this.#busyWith && !step.elsewhere)) return;
    if (now() - this.#finishedAt < BREATH_S) return;
    this.#busyWith = null;
    const wanted = JSON.stringify([
      step.id,
      step.text,
      isCounting(step),
      step.back,
      step.elsewhere,
    ]);
    this.#card.update(step);
    if (wanted === this.#built) return;
    this.#built = wanted;
    this.#game?.abandon();
    if (step.kind === "off" && this.#game) {
      this.#card.clear();
      return this.#game.showOwnMenu();
    }
    this.#card.build(step, step.words.controls || (this.#game?.instructions ?? ""), {
      begin: () => this.#begin(step),
      answer: (choice) => this.#finish(step.id, { choice }),
      back: () => this.#back(step),
    });
  }

  /** @param {Step} step */
  async #begin(step) {
    if (this.#asking) return;
    this.#asking = true;
    const begun = await this.#ask("study_begin", { step: step.id, timed: !this.#game }).catch(
      async (error) => {
        const current = await this.#ask("study_step").catch(() => step);
        // It is no failure if somebody else began it, or the study has moved on.
        if (current.number === step.number && !current.running) this.#complain(error);
      },
    );
    this.#asking = false;
    if (!begun) return;
    if (!this.#game || step.kind === "rest") return this.#show(begun);
    this.#busyWith = begun.id;
    this.#built = "";
    const fields = await this.#game.play(begun);
    if (fields) await this.#finish(begun.id, fields);
  }

  /** @param {Step} step */
  async #back(step) {
    this.#breathe();
    this.#asking = true;
    await this.#ask("study_back", { step: step.id }).catch((error) => this.#unlessMovedOn(error));
    this.#asking = false;
  }

  /** @param {string} id @param {import("./requests.js").Fields} fields */
  async #finish(id, fields) {
    this.#busyWith = id;
    this.#breathe();
    await this.#requests
      .deliver("study_done", { step: id, client: this.#requests.client, ...fields })
      .catch((error) => this.#unlessMovedOn(error));
    if (this.#busyWith === id) this.#busyWith = null;
  }

  #breathe() {
    this.#finishedAt = now();
    this.#built = "";
    this.#card.showSaving(this.#words.saving ?? "");
  }

  /** @param {unknown} error */
  #unlessMovedOn(error) {
    if (!refusedAs(error, "conflict")) this.#complain(error);
  }
}
