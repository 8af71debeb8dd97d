import { now } from "../shared/clock.js";
import { box, button, element, setText } from "../shared/dom.js";
import { isolated } from "../shared/language.js";
import { field, typed } from "./actions.js";
import { confirmed } from "./confirm.js";

/** Other stations and other operators change it too. */
const REFRESH_S = 2;

/**
 * @typedef {object} Enrolment
 * @property {string} participant
 * @property {number} slot
 * @property {string} status
 * @property {number} steps_done
 * @property {number} steps
 * @property {string | null} reason
 */

/** Everyone in the study, oldest first, each with a button that replaces them. */
export class Roster {
  root = box("roster");
  /** Kept from one refresh to the next, with the focus and any click under way.
   * @type {{text: HTMLElement, replace: HTMLButtonElement}[]} */
  #rows = [];
  #askedAt = -Infinity;
  #actions;

  /** @param {import("./actions.js").Actions} actions */
  constructor(actions) {
    this.#actions = actions;
  }

  async refresh() {
    if (now() - this.#askedAt < REFRESH_S) return;
    this.#askedAt = now();
    /** @type {{roster: Enrolment[]} | null} */
    const reply = await this.#actions.ask("study_roster").catch(() => null);
    if (!reply) return;
    const wasEmpty = !this.#rows.length;
    for (const { text } of this.#rows.splice(reply.roster.length)) text.parentElement?.remove();
    reply.roster.forEach(({ slot, participant, status, steps_done, steps, reason }, index) => {
      const { text, replace } = (this.#rows[index] ??= this.#addRow());
      const why = reason ? ` (${isolated(reason)})` : "";
      text.title = `${slot}. ${isolated(participant)}: ${status}, ${steps_done} of ${steps} steps${why}`;
      setText(text, text.title);
      replace.ariaLabel = `Replace ${participant}`;
      replace.disabled = status === "replaced";
      replace.onclick = () => this.#replace(participant);
    });
    if (wasEmpty) this.root.scrollTop = this.root.scrollHeight;
  }

  #addRow() {
    const text = element("span", { className: "grow one-line" });
    const replace = button("Replace", () => {});
    this.root.append(box("line", text, replace));
    return { text, replace };
  }

  /** @param {string} participant */
  async #replace(participant) {
    const name = isolated(participant);
    const reason = field("Reason", "replace-reason", { required: true });
    const question = `Replace ${name}? Their sessions are excluded, and their slot goes to somebody else.`;
    if (!(await confirmed(question, "Replace", reason.row))) return;
    const fields = { participant, reason: typed(reason) };
    const success = `${name} is excluded, and their slot is free.`;
    await this.#actions.run("study_replace", fields, success, reason.input);
    this.#askedAt = -Infinity;
  }
}
