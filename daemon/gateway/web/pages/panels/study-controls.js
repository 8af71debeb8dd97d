import { now } from "../shared/clock.js";
import { box, button, element, form, setText } from "../shared/dom.js";
import { isolated } from "../shared/language.js";
import { field, group, sentence, submit, typed } from "./actions.js";
import { confirmed } from "./confirm.js";
import { Roster } from "./roster.js";
import { takesPart } from "./status.js";

/** A click so soon after a step began was aimed at the one before. */
const NEW_STEP_S = 1;

/** A study's progress and roster, with start, skip, stop, redo and replace. */
export class StudyControls {
  #title = element("h3", { className: "one-line" });
  #place = element("p");
  #remark = element("p", { className: "warning" });
  #progress = element("progress", { ariaLabel: "This participant's progress" });
  #participant = field("Participant", "study-participant", { required: true });
  #notes = field("Notes", "study-notes");
  #slot = field("Slot", "slot", { type: "number", min: "0", title: "0 is a pilot" });
  #game = field("Game", "game", { type: "number", min: "1", placeholder: "newest" });
  #redoReason = field("Reason", "redo-reason", {
    required: true,
    placeholder: "for redoing a game",
  });
  #skip = button("Skip this step", () => this.#skipStep());
  #stop = button("Stop participant", () => this.#stopParticipant());
  /** @type {import("./status.js").Station | undefined} */
  #station;
  #stepShownAt = 0;
  #actions;
  #roster;
  #enrol;
  #redo;

  /** @param {import("./actions.js").Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    this.#roster = new Roster(actions);
    const start = box("line", this.#slot.row, submit("Start participant", "primary"));
    this.#enrol = group(form(() => this.#start(), this.#participant.row, this.#notes.row, start));
    const redo = box("line", this.#game.row, submit("Redo a game"));
    this.#redo = group(form(() => this.#redoGame(), this.#redoReason.row, redo));
    this.root = box(
      "controls study",
      this.#title,
      box("facts", this.#place, this.#remark),
      this.#progress,
      this.#enrol,
      box("row", this.#skip, this.#stop),
      this.#redo,
      this.#roster.root,
    );
  }

  async #start() {
    const [before, slot] = [this.#station, typed(this.#slot)];
    if (!before) return;
    const question = `This ends the session of ${isolated(before.participant ?? "")}. Start anyway?`;
    if (before.recording && before.participant && !(await confirmed(question, "Start"))) return;
    const fields = {
      participant: typed(this.#participant),
      notes: typed(this.#notes),
      slot: slot && Number(slot),
    };
    const used = [this.#participant.input, this.#notes.input, this.#slot.input];
    const success = "Started. The study sets its own goal and rest.";
    this.#actions.run("study_start", fields, success, ...used);
  }

  #skipStep() {
    const step = this.#station?.study?.step;
    if (step) this.#actions.run("study_skip", { step: step.id }, `Skipped the ${step.kind}.`);
  }

  async #stopParticipant() {
    const participant = this.#station?.study?.participant ?? "";
    const question = `End the session of ${isolated(participant)}? An unfinished pair is played again when they come back.`;
    if (!(await confirmed(question, "End session"))) return;
    if (this.#station?.study?.participant === participant)
      this.#actions.run("study_stop", {}, "Stopped. Start the same code to carry on.");
    else this.#actions.say("The participant changed meanwhile, so nobody was stopped.", "bad");
  }

  #redoGame() {
    const game = typed(this.#game);
    const fields = { reason: typed(this.#redoReason), game: game && Number(game) };
    const success = "The game will be played again.";
    this.#actions.run("study_redo", fields, success, this.#redoReason.input, this.#game.input);
  }

  /** @param {import("./status.js").Station} station */
  show(station) {
    const { study } = station;
    if (study?.step.id !== this.#station?.study?.step.id) this.#stepShownAt = now();
    this.#station = station;
    this.root.hidden = !study;
    if (!study) return;
    const { step, game, games, condition, repeat_reason: repeatReason } = study;
    const [active, name] = [takesPart(study), isolated(study.participant ?? "")];
    const count = `${study.finished} of ${study.participants} finished`;
    setText(this.#title, `${count}: ${isolated(study.title)}`);
    const place = [
      study.slot ? `${name}, slot ${study.slot}` : `${name}, a pilot`,
      `step ${step.number} of ${step.count}: ${step.kind}`,
      game && `game ${game} of ${games}`,
      condition,
      step.remaining !== null && `${Math.ceil(step.remaining)} s left`,
    ];
    const waiting = name ? `${name} has finished.` : "Nobody is playing.";
    setText(this.#place, active ? place.filter(Boolean).join(" · ") : waiting);
    setText(this.#remark, repeatReason ? sentence(`To be done again: ${repeatReason}`) : "");
    Object.assign(this.#progress, { max: step.count || 1, value: step.number });
    this.#slot.input.placeholder = String(study.next_slot ?? "full");
    this.#enrol.disabled = active;
    this.#stop.disabled = !active;
    this.#redo.disabled = !name;
    this.#skip.disabled =
      !["check", "rest", "tutorial"].includes(step.kind) || now() - this.#stepShownAt < NEW_STEP_S;
    this.#roster.refresh();
  }
}
