import { box, button, element, form, minutes, setText } from "../shared/dom.js";
import { isolated } from "../shared/language.js";
import { field, group, submit, typed } from "./actions.js";
import { confirmed } from "./confirm.js";
import { isBlinded, takesPart } from "./status.js";

const REST_S = 60;

/** @param {import("./status.js").Station} station */
const sessionName = ({ session, participant }) =>
  `session ${session}${participant ? ` of ${isolated(participant)}` : ""}`;

/** Start, stop, goal and rest: what a study does for itself while somebody takes part. */
export class SessionControls {
  #participant = field("Participant", "participant", { required: true });
  #notes = field("Notes", "notes");
  #goal = field("New goal", "goal", { required: true, placeholder: "tension hold 0.7" });
  #goalInForce = element("small", { className: "goal one-line" });
  #baseline = element("small", { className: "grow one-line" });
  #stop = button("Stop session", () => this.#stopSession());
  #rest = button(`Rest ${REST_S} s`, () => this.#startRest("Rest started."));
  #cancelRest;
  /** @type {import("./status.js").Station | undefined} */
  #station;
  #starting = false;
  #actions;

  /** @param {import("./actions.js").Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    this.#cancelRest = button("Cancel rest", () =>
      actions.run("baseline", { cancel: true }, "Rest cancelled."),
    );
    const start = async () => {
      if (this.#starting) return;
      this.#starting = true;
      await this.#startSession().finally(() => (this.#starting = false));
    };
    const setGoal = () =>
      actions.run("goal", { goal: typed(this.#goal) }, "Goal changed.", this.#goal.input);
    const buttons = box("row", submit("Start session", "primary"), this.#stop);
    this.root = group(
      form(start, this.#participant.row, this.#notes.row, buttons),
      form(setGoal, box("line", this.#goal.row, submit("Set")), this.#goalInForce),
      box("line", this.#baseline, this.#rest, this.#cancelRest),
    );
  }

  /** A new session forgets the player, so what was prepared for it is asked for again. */
  async #startSession() {
    const actions = this.#actions;
    const before = await this.#freshStatus();
    if (!before) return;
    const { participant, rest, baseline } = before;
    const code = typed(this.#participant) ?? "";
    const rested = !participant && Boolean(rest || (baseline && !baseline.provisional));
    const question = participant
      ? `End ${sessionName(before)}, and start one for ${isolated(code)}?`
      : `A rest counts only in its own session. Start ${isolated(code)}, and take the rest again?`;
    if ((participant || rested) && !(await confirmed(question, "Start"))) return;

    const fields = { participant: code, notes: typed(this.#notes) };
    const used = [this.#participant.input, this.#notes.input];
    if (!(await actions.run("session_start", fields, "Session started.", ...used))) return;
    const started = actions.outcome.textContent;
    if (rested) await this.#startRest(`${started} The rest has begun again.`);
    const inForce = (await this.#freshStatus())?.goal;
    const goal = typed(this.#goal) ?? (participant ? inForce : before.goal);
    if (goal !== inForce) {
      // Shown in the field, where it stays if it is refused.
      this.#goal.input.value = goal ?? "";
      await actions.run("goal", { goal }, `${started} Its goal is ${goal}.`, this.#goal.input);
    } else if (goal && goal !== before.goal) {
      actions.say(`${started} Its goal is ${goal}.`, "warn");
    }
  }

  /** Another console may have acted since the last poll.
   * @returns {Promise<import("./status.js").Station | undefined>} */
  async #freshStatus() {
    const status = await this.#actions.ask("status").catch(() => null);
    return status?.stations[this.#actions.station] ?? this.#station;
  }

  async #stopSession() {
    const asked = this.#station;
    if (!asked || !(await confirmed(`End ${sessionName(asked)}?`, "End session"))) return;
    if ((await this.#freshStatus())?.session === asked.session)
      this.#actions.run("session_stop", {}, "Session stopped.");
    else this.#actions.say("The session changed meanwhile, so nothing was stopped.", "bad");
  }

  /** @param {string} success */
  #startRest(success) {
    return this.#actions.run("baseline", { seconds: REST_S }, success);
  }

  /** @param {import("./status.js").Station} station */
  show(station) {
    const { recording, goal, baseline, rest, time, study } = station;
    this.#station = station;
    this.root.disabled = takesPart(study);
    this.#stop.disabled = !recording;
    this.#rest.disabled = Boolean(rest);
    this.#cancelRest.disabled = !rest;
    this.#goalInForce.title = isBlinded(station) ? "hidden" : (goal ?? "none");
    setText(this.#goalInForce, `Goal in force: ${this.#goalInForce.title}`);
    const kind = !baseline ? "none yet" : baseline.provisional ? "provisional" : "from a rest";
    setText(
      this.#baseline,
      rest ? `Resting: ${minutes(rest.ends_at - time)} left` : `Baseline: ${kind}`,
    );
  }
}
