import { address, box, button, element, labelled, minutes, setText } from "../shared/dom.js";
import { explain, sentence, table } from "./actions.js";

const PAGE_ROWS = 50;
const MOST_ROWS = 10000;
const TABLES = [
  "samples",
  "beats",
  "features",
  "events",
  "answers",
  "trials",
  "estimates",
  "camera",
  "game_inputs",
];
const HEADINGS = ["Session", "Station", "Participant", "Started", "Length", "Remarks", "", ""];
/** The browser reads a file some time after the click that saves it. */
const KEEP_FILE_MS = 60000;

/**
 * @typedef {object} Session
 * @property {number} session
 * @property {string} station
 * @property {string | null} participant
 * @property {string | null} notes
 * @property {string} started_utc
 * @property {number | null} duration
 * @property {string} status
 * @property {string | null} excluded
 * @property {number} simulated
 */

/** The stored sessions, newest first, each with its report and its CSV. */
export class PastSessions {
  #body = element("tbody");
  #code = element("input", { name: "find", type: "search", placeholder: "everyone", dir: "auto" });
  #table = element("select", { name: "table" }, ...TABLES.map((name) => new Option(name)));
  #outcome = element("small", { className: "grow", role: "status" });
  #more = button("Show more", () => this.#list(Math.min(2 * this.#limit, MOST_ROWS)));
  root = element(
    "details",
    { className: "past panel", ontoggle: () => this.#list() },
    element("summary", {}, "Past sessions"),
    box("row", labelled("Participant", this.#code), labelled("CSV of", this.#table), this.#outcome),
    table(HEADINGS, this.#body),
    this.#more,
  );
  #limit = PAGE_ROWS;
  #listed = "";
  #requests;
  #token;

  /** @param {import("../shared/requests.js").Requests} requests @param {string | null} token */
  constructor(requests, token) {
    this.#requests = requests;
    this.#token = token;
    this.#code.oninput = () => this.#list(PAGE_ROWS);
    setInterval(() => this.#limit === PAGE_ROWS && this.#list(), 3000);
  }

  reveal() {
    this.root.open = true;
    this.#list().then(() => this.root.scrollIntoView());
  }

  async #list(limit = this.#limit) {
    if (!this.root.open) return;
    this.#limit = limit;
    const participant = this.#code.value.trim() || undefined;
    try {
      /** @type {{sessions: Session[]}} */
      const { sessions } = await this.#requests.ask("session_list", { limit, participant });
      if (JSON.stringify(sessions) === this.#listed) return;
      this.#listed = JSON.stringify(sessions);
      this.#body.replaceChildren(...sessions.map((session) => this.#row(session)));
      this.#more.hidden = sessions.length < limit || limit === MOST_ROWS;
      this.#say(sessions.length ? "" : "There are none.", "plain");
    } catch (error) {
      this.#listed = "";
      this.#say(explain(error), "bad");
    }
  }

  /** @param {Session} row */
  #row({
    session,
    station,
    participant,
    notes,
    started_utc,
    duration,
    status,
    excluded,
    simulated,
  }) {
    const href = address("/console/report", { session: String(session), token: this.#token });
    const report = element("a", { href, target: "_blank" }, "Report");
    const csv = button("CSV", () => this.#download(session, csv));
    report.ariaLabel = `Report of session ${session}`;
    csv.ariaLabel = `CSV of session ${session}`;
    const remarks = [
      simulated && "simulated",
      status !== "closed" && status,
      excluded && `excluded: ${excluded}`,
      notes,
    ];
    const cells = [
      String(session),
      station,
      participant ?? "no code",
      new Date(started_utc).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
      duration === null ? "–" : minutes(duration),
      remarks.filter(Boolean).join(" · "),
      report,
      csv,
    ];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, element("bdi", {}, cell))));
  }

  /** Fetched, since a plain link would hide a refusal's reason.
   * @param {number} session @param {HTMLButtonElement} pressed */
  async #download(session, pressed) {
    const parameters = { session: String(session), table: this.#table.value, token: this.#token };
    const download = `session-${session}-${parameters.table}.csv`;
    pressed.disabled = true;
    this.#say(`Making ${download}…`, "plain");
    try {
      const response = await fetch(address("/console/csv", parameters));
      if (!response.ok)
        return this.#say(
          sentence((await response.text()).replace(/^affectlab.*?: /, "").trim()),
          "bad",
        );
      const href = URL.createObjectURL(await response.blob());
      element("a", { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
      this.#say(`Downloaded ${download}.`, "good");
    } catch {
      this.#say("affectd did not answer, so nothing was downloaded.", "bad");
    } finally {
      pressed.disabled = false;
    }
  }

  /** @param {string} text @param {"good" | "plain" | "bad"} tone */
  #say(text, tone) {
    setText(this.#outcome, text);
    this.#outcome.dataset.tone = tone;
  }
}
