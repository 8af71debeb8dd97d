import { address, box, byId, element, query, setLines, setText } from "../shared/dom.js";
import { Requests } from "../shared/requests.js";
import { Actions } from "./actions.js";
import { Estimates } from "./estimates.js";
import { feedPlots, StationPlots } from "./plots.js";
import { SessionControls } from "./session-controls.js";
import { watchStatus } from "./status.js";
import { StudyControls } from "./study-controls.js";
import { alarmLines, Summary } from "./summary.js";

const token = query.get("token");
const only = query.get("station") ?? undefined;
const requests = new Requests("control", token);
requests.common.station = only;

class StationPanel {
  plots = new StationPlots();
  #summary = new Summary();
  #estimates = new Estimates((state) => (this.plots.chosenState = state));
  #session;
  #study;

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    const actions = new Actions(requests, name);
    this.#session = new SessionControls(actions);
    this.#study = new StudyControls(actions);
    /** Without the token, which a participant must not have. @param {string} path @param {string} text */
    const link = (path, text) =>
      element("a", { href: address(path, { station: name }), target: "_blank" }, text);
    const links = box("row", link("/game/", "Maze-Ball"), link("/questions/", "Question page"));
    this.root = element(
      "section",
      { className: "station panel", ariaLabel: `Station ${name}` },
      box("signals", this.#summary.root, this.plots.root, this.#estimates.root),
      box("controls", this.#study.root, this.#session.root, actions.outcome, links),
    );
  }

  /** @param {import("./status.js").Station} station */
  show(station) {
    this.#summary.show(this.name, station);
    this.plots.showStatus(station);
    this.#estimates.show(station);
    this.#session.show(station);
    this.#study.show(station.study);
  }
}

/** @type {Map<string, StationPanel>} */
export const panels = new Map();

feedPlots({ station: only, token }, (name) => panels.get(name)?.plots);
watchStatus(requests, ({ version, storage, alarms, stations }) => {
  const free = (storage.free_bytes / 1e9).toFixed(1);
  setText(byId("daemon"), `${version} · ${storage.database} · ${free} GB free`);
  setLines(byId("alarms"), alarmLines(alarms));
  for (const [name, panel] of panels) panel.root.hidden = !Object.hasOwn(stations, name);
  for (const [name, station] of Object.entries(stations)) {
    const panel = panels.get(name) ?? new StationPanel(name);
    if (!panel.root.isConnected) byId("stations").append(panel.root);
    panels.set(name, panel);
    panel.show(station);
  }
  const count = [alarms, ...Object.values(stations).map((station) => station.alarms)].flat().length;
  document.title = `${count ? `(${count}) ` : ""}affectd console`;
});
