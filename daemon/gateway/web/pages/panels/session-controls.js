import { box, button, element, form, minutes, setText } from "../shared/dom.js";
import { field, submit, typed } from "./actions.js";

const REST_S = 60;

/** Start, stop, mark, goal and rest. */
export class SessionControls {
  #participant = field("Participant", "participant");
  #notes = field("Notes", "notes");
  #mark = field("Mark", "mark", { placeholder: "mark" });
  #goal = field("Goal", "goal", { required: true, placeholder: "fun hold 0.7" });
  #baseline = element("small", { className: "grow" });
  #start = submit("Start session", "primary");
  #shownGoal = "";
  #resting = false;
  #stop;
  #rest;
  #session;
  #steer;

  /** @param {import("./actions.js").Actions} actions */
  constructor(actions) {
    const [participant, notes, mark, goal] = [
      this.#participant,
      this.#notes,
      this.#mark,
      this.#goal,
    ];
    const start = () => {
      const fields = { participant: typed(participant), notes: typed(notes) };
      actions.run("session_start", fields, "Session started.", participant.input, notes.input);
    };
    const addMark = () =>
      actions.run("mark", { name: typed(mark) ?? "mark" }, "Marked.", mark.input);
    const setGoal = () => actions.run("goal", { goal: typed(goal) }, "Goal changed.");
    this.#stop = button("Stop session", () => actions.run("session_stop", {}, "Session stopped."));
    this.#rest = button("", () =>
      this.#resting
        ? actions.run("baseline", { cancel: true }, "Rest cancelled.")
        : actions.run("baseline", { seconds: REST_S }, "Rest started."),
    );
    this.#session = form(start, participant.row, notes.row, box("row", this.#start, this.#stop));
    this.#steer = form(setGoal, box("line", goal.row, submit("Set")));
    this.root = box(
      "controls",
      this.#session,
      form(addMark, box("line", mark.row, submit("Add"))),
      this.#steer,
      box("line", this.#baseline, this.#rest),
    );
  }

  /** @param {import("./status.js").Station} station */
  show({ recording, goal, baseline, rest, time, study }) {
    this.#session.hidden = this.#steer.hidden = Boolean(study?.participant);
    this.#stop.disabled = !recording;
    this.#start.className = study ? "" : "primary";
    // Only a change overwrites the field, so that it can be edited.
    if (goal !== this.#shownGoal) this.#goal.input.value = this.#shownGoal = goal ?? "";
    this.#resting = Boolean(rest);
    setText(this.#rest, rest ? "Cancel rest" : `Rest ${REST_S} s`);
    const kind = !baseline ? "none yet" : baseline.provisional ? "provisional" : "from a rest";
    setText(
      this.#baseline,
      rest ? `Resting: ${minutes(rest.ends_at - time)} left` : `Baseline: ${kind}`,
    );
  }
}
