import { DaemonHost } from "../game/daemon-host.js";
import { FreePlay } from "../game/free-play.js";
import { GAME_S, Stage } from "../game/stage.js";
import {
  address,
  box,
  button,
  byId,
  element,
  ignoreRepeats,
  labelled,
  query,
  setLines,
  setText,
} from "../shared/dom.js";
import { Requests } from "../shared/requests.js";
import { subscribe } from "../shared/socket.js";
import { chooseStation } from "../shared/station.js";
import { Narration } from "./narration.js";
import { bodyAlone, StationPlots } from "./plots.js";
import { isBlinded, watchStatus } from "./status.js";
import { alarmLines } from "./summary.js";

const token = query.get("token");
const requests = new Requests("control", token);
const station = await chooseStation(requests, true);

// On the operator's connection, the game's events would be stored as the operator's.
const game = new Requests("game", query.get("game_token"));
game.common.station = station.name;
game.onRefusal = requests.onRefusal;
const host = new DaemonHost(game, station.name);
export const stage = new Stage(byId("stage"), host);
export const plots = new StationPlots(true);
const freePlay = new FreePlay(stage, host);
const narration = new Narration();
const story = element("div", { className: "story" });
const alarms = element("div", { className: "alarms", role: "alert" });

/** @type {Record<string, string | undefined>} */
const CAUSES = { fright: "A fright!", zombie_hit: "A zombie hit!" };

function frightButton() {
  const frighten = () => {
    stage.flash();
    game.ask("event", { name: "fright" }).catch(game.onRefusal);
  };
  return button("Give the player a fright", frighten, "primary");
}

function arousalSlider() {
  const range = { min: "-0.5", max: "0.5", step: "0.05", value: "0" };
  const slider = element("input", { id: "arousal", type: "range", ...range });
  slider.oninput = () => requests.notify("sim_arousal", { offset: slider.valueAsNumber });
  // The daemon keeps the offset of an earlier page.
  slider.dispatchEvent(new Event("input"));
  // After a drag, the arrow keys belong to the game again.
  slider.onpointerup = () => slider.blur();
  slider.ariaLabel = "The simulated player's mood";
  const row = labelled("Bored", slider);
  row.append(element("span", {}, "Stressed"));
  return row;
}

/** @param {import("./status.js").Station} status @returns {string[]} */
function narrate(status) {
  const { time, sc: skin, estimates, controls, ranges, state, reason } = status;
  const estimate = estimates?.tension;
  const tension = bodyAlone(estimate);
  if (isBlinded(status)) return ["A blinded study is running."];
  if (state !== "adapting") return [`The controls are ${state}${reason ? `: ${reason}` : ""}.`];
  if (tension === null || estimate?.target === null) return [`The goal is ${status.goal}.`];
  /** @param {string} name */
  const unit = (name) => {
    const [value, range] = [controls?.[name], ranges?.[name]];
    return value === undefined || !range ? 0.5 : (value - range.low) / (range.high - range.low);
  };
  const seen = { height: unit("height"), fog: unit("fog") };
  return narration.tell({ time, bpm: plots.bpm, skin, tension, ...seen });
}

/** The ball plays by itself, game after game, until somebody takes over. */
async function attract() {
  const hint = box("hint", "Playing by itself. Press an arrow key to take over.");
  byId("stage").append(hint);
  stage.automatic = true;
  stage.keys.onPress = () => {
    stage.keys.onPress = () => {};
    stage.automatic = false;
    hint.remove();
    stage.abandon();
    freePlay.play();
  };
  while (await stage.play({ seconds: GAME_S, lowWalls: false }));
}

const who = station.simulated ? "A simulated player" : `Station ${station.name}`;
const what = "affectd reads heart and skin, and steers the game to keep the player a little tense.";
byId("side").append(
  box(
    "line",
    element("h1", { className: "grow" }, who),
    element("a", { href: address("/console/", { token }) }, "Console"),
  ),
  element("small", {}, station.simulated ? `Nobody is being measured here. ${what}` : what),
  ...(station.simulated ? [box("row", frightButton(), arousalSlider())] : []),
  story,
  alarms,
  plots.root,
);
ignoreRepeats();
subscribe("camera", { station: station.name }, (kind, _name, body) => plots.receive(kind, body));
subscribe("monitor", { station: station.name, token }, (kind, _name, message) => {
  plots.receive(kind, message);
  const cause = kind === "event" && Object.hasOwn(CAUSES, message.name) && CAUSES[message.name];
  if (cause) narration.startle(cause);
});
watchStatus(
  requests,
  ({ stations: { [station.name]: status } }) => {
    plots.showStatus(status);
    setLines(story, narrate(status));
    setLines(alarms, alarmLines(status.alarms));
  },
  (advice) => {
    setText(story, "");
    setLines(alarms, [advice]);
  },
);
// A real player is not left watching somebody else's game.
if (station.simulated) attract();
else freePlay.showMenu();
