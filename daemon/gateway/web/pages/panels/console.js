import {
  address,
  box,
  byId,
  element,
  form,
  ignoreRepeats,
  query,
  setLines,
  setText,
} from "../shared/dom.js";
import { Requests } from "../shared/requests.js";
import { Actions, field, group, submit, typed } from "./actions.js";
import { ControlSettings } from "./control-settings.js";
import { Estimates } from "./estimates.js";
import { Holders } from "./holders.js";
import { PastSessions } from "./past-sessions.js";
import { feedPlots, StationPlots } from "./plots.js";
import { SessionControls } from "./session-controls.js";
import { watchStatus } from "./status.js";
import { StudyControls } from "./study-controls.js";
import { alarmLines, Summary } from "./summary.js";

const token = query.get("token");
const only = query.get("station") ?? undefined;
const requests = new Requests("control", token);
requests.common.station = only;
ignoreRepeats();

/** @param {Actions} actions */
function markForm(actions) {
  const mark = field("Mark", "mark", { placeholder: "mark" });
  const add = () => actions.run("mark", { name: typed(mark) ?? "mark" }, "Marked.", mark.input);
  return form(add, box("line", mark.row, submit("Add")));
}

class StationPanel {
  plots = new StationPlots();
  #summary = new Summary();
  #estimates = new Estimates((state) => (this.plots.chosenState = state));
  #outsideStudy = element("summary", {}, "A session outside the study");
  #folded;
  #controls;
  #holders;
  #settings;
  #session;
  #study;

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    const actions = new Actions(requests, name);
    this.#session = new SessionControls(actions);
    this.#study = new StudyControls(actions);
    this.#holders = new Holders(actions);
    this.#settings = new ControlSettings(actions);
    this.#folded = element("details", {}, this.#outsideStudy, this.#session.root);
    /** Without the token, which a participant must not have. @param {string} path @param {string} text */
    const link = (path, text) =>
      element("a", { href: address(path, { station: name }), target: "_blank" }, text);
    const links = box("row", link("/game/", "Maze-Ball"), link("/questions/", "Question page"));
    this.#controls = group(this.#study.root, this.#folded, markForm(actions), this.#holders.root);
    this.root = element(
      "section",
      { className: "station panel", ariaLabel: `Station ${name}` },
      box(
        "signals",
        this.#summary.root,
        this.plots.root,
        this.#estimates.root,
        this.#settings.root,
        links,
      ),
      box("controls", this.#controls, actions.outcome),
    );
  }

  /** @param {import("./status.js").Station} station */
  show(station) {
    this.#summary.show(this.name, station);
    this.plots.showStatus(station);
    this.#estimates.show(station);
    this.#session.show(station);
    this.#study.show(station);
    this.#holders.show(station);
    this.#settings.show(station);
    this.#controls.disabled = false;
    this.#outsideStudy.hidden = !station.study;
    if (!station.study) this.#folded.open = true;
  }

  showOutage() {
    this.#summary.showOutage();
    this.#settings.showOutage();
    this.#controls.disabled = true;
  }
}

/** @type {Map<string, StationPanel>} */
export const panels = new Map();

const past = new PastSessions(requests, token);
byId("stations").after(past.root);
byId("show-past").onclick = () => past.reveal();

feedPlots({ station: only, token }, (name) => panels.get(name)?.plots);
watchStatus(requests, showStatus, (advice) => {
  for (const panel of panels.values()) panel.showOutage();
  showAlarms([advice]);
});

/** @param {string[]} lines */
function showAlarms(lines) {
  setLines(byId("alarms"), lines);
  document.title = `${lines.length ? `(${lines.length}) ` : ""}affectd console`;
}

/** @param {import("./status.js").Status} status */
function showStatus({ version, storage, alarms, stations }) {
  const free = (storage.free_bytes / 1e9).toFixed(1);
  setText(byId("daemon"), `${version} · ${storage.database} · ${free} GB free`);
  for (const [name, panel] of panels) panel.root.hidden = !Object.hasOwn(stations, name);
  for (const [name, station] of Object.entries(stations)) {
    const panel = panels.get(name) ?? new StationPanel(name);
    if (!panel.root.isConnected) byId("stations").append(panel.root);
    panels.set(name, panel);
    panel.show(station);
  }
  const own = Object.entries(stations).flatMap(([name, each]) => alarmLines(each.alarms, name));
  showAlarms([...alarmLines(alarms), ...own]);
}
