import { box, button, element, form, setLines, setText } from "../shared/dom.js";
import { field, submit, typed } from "./actions.js";

/**
 * @typedef {object} Enrolment
 * @property {string} participant
 * @property {number} slot
 * @property {string} status
 * @property {number} steps_done
 * @property {number} steps
 * @property {string | null} reason
 */

/** A study's progress and roster, with start, skip, stop, redo and replace. */
export class StudyControls {
  #title = element("h3");
  #facts = box("facts");
  #progress = element("progress", { ariaLabel: "This participant's progress" });
  #participant = field("Participant", "study-participant", { required: true });
  #slot = field("Slot", "slot", { type: "number", min: "0", title: "0 is a pilot" });
  #game = field("Game", "game", { type: "number", min: "1", placeholder: "newest" });
  #redoReason = field("Reason", "redo-reason", { required: true });
  #replaced = element("select", {
    name: "replaced",
    required: true,
    ariaLabel: "Participant to replace",
  });
  #replaceReason = field("Reason", "replace-reason", { required: true });
  #roster = box("roster");
  #rosterKey = "";
  #actions;
  #enrol;
  #running;
  #skip;
  #redo;

  /** @param {import("./actions.js").Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    this.#enrol = form(
      () => this.#start(),
      this.#participant.row,
      box("line", this.#slot.row, submit("Start participant", "primary")),
    );
    this.#skip = button("Skip this step", () => actions.run("study_skip", {}, "Skipped."));
    const stop = () => actions.run("study_stop", {}, "Stopped. Start the same code to carry on.");
    this.#running = box("row", this.#skip, button("Stop participant", stop));
    this.#redo = this.#folded(
      "Redo a game",
      form(
        () => this.#redoGame(),
        this.#redoReason.row,
        box("line", this.#game.row, submit("Redo")),
      ),
    );
    const replace = form(
      () => this.#replace(),
      this.#replaceReason.row,
      box("line", this.#replaced, submit("Replace")),
    );
    this.root = box(
      "controls study",
      this.#title,
      this.#facts,
      this.#progress,
      this.#enrol,
      this.#running,
      this.#redo,
      this.#folded("Roster, and replacing a participant", this.#roster, replace),
    );
  }

  /** @param {string} summary @param {HTMLElement[]} parts */
  #folded(summary, ...parts) {
    return element("details", {}, element("summary", {}, summary), ...parts);
  }

  #start() {
    const slot = typed(this.#slot);
    const fields = { participant: typed(this.#participant), slot: slot && Number(slot) };
    this.#actions.run("study_start", fields, "Started.", this.#participant.input, this.#slot.input);
  }

  #redoGame() {
    const game = typed(this.#game);
    const fields = { reason: typed(this.#redoReason), game: game && Number(game) };
    const success = "The game will be played again.";
    this.#actions.run("study_redo", fields, success, this.#redoReason.input, this.#game.input);
  }

  async #replace() {
    const fields = { participant: this.#replaced.value, reason: typed(this.#replaceReason) };
    const success = `${fields.participant} is excluded, and their slot is free.`;
    await this.#actions.run("study_replace", fields, success, this.#replaceReason.input);
    this.#rosterKey = "";
  }

  /** @param {import("./status.js").Study | null | undefined} study */
  show(study) {
    this.root.hidden = !study;
    if (!study) return;
    const { step, participant, game, games, condition } = study;
    const active = !["idle", "done"].includes(step.kind);
    setText(this.#title, `${study.title}: ${study.finished} of ${study.participants} finished`);
    const place = [
      study.slot ? `${participant}, slot ${study.slot}` : `${participant}, a pilot`,
      `step ${step.number} of ${step.count}: ${step.kind}`,
      game && `game ${game} of ${games}`,
      condition,
      step.remaining !== null && `${Math.ceil(step.remaining)} s left`,
    ];
    const waiting = step.kind === "done" ? `${participant} has finished.` : "Nobody is playing.";
    setLines(this.#facts, [
      active ? place.filter(Boolean).join(" · ") : waiting,
      study.repeat_reason ? `To be done again: ${study.repeat_reason}` : (step.notice ?? ""),
    ]);
    Object.assign(this.#progress, { hidden: !active, max: step.count || 1, value: step.number });
    this.#slot.input.placeholder = String(study.next_slot ?? "full");
    this.#enrol.hidden = active;
    this.#running.hidden = !active;
    this.#redo.hidden = !participant;
    this.#skip.disabled = !["check", "rest", "tutorial"].includes(step.kind);
    this.#refreshRoster(`${step.id} ${study.finished} ${study.next_slot}`);
  }

  /** @param {string} key changes when the roster may have */
  async #refreshRoster(key) {
    if (key === this.#rosterKey) return;
    this.#rosterKey = key;
    const { requests, station } = this.#actions;
    /** @type {{roster: Enrolment[]} | null} */
    const reply = await requests.ask("study_roster", { station }).catch(() => null);
    if (!reply) return void (this.#rosterKey = "");
    setLines(
      this.#roster,
      reply.roster.map(
        ({ slot, participant, status, steps_done: done, steps, reason }) =>
          `${slot}. ${participant}: ${status}, ${done} of ${steps} steps${reason ? ` (${reason})` : ""}`,
      ),
    );
    const chosen = this.#replaced.value;
    const options = reply.roster
      .filter(({ status }) => status !== "replaced")
      .map(
        ({ participant }) => new Option(participant, participant, false, participant === chosen),
      );
    this.#replaced.replaceChildren(new Option("Who?", ""), ...options);
  }
}
