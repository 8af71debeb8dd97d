import { FreePlay } from "../game/free-play.js";
import { Stage } from "../game/stage.js";
import { address, box, byId, element, labelled, query, setText } from "../shared/dom.js";
import { Requests } from "../shared/requests.js";
import { chooseStation } from "../shared/station.js";
import { feedPlots, StationPlots } from "./plots.js";
import { watchStatus } from "./status.js";
import { Summary } from "./summary.js";

const token = query.get("token");
const requests = new Requests("control", token);
const station = await chooseStation(requests, true);

function arousalSlider() {
  const slider = element("input", {
    id: "arousal",
    type: "range",
    min: "-0.5",
    max: "0.5",
    step: "0.05",
    value: "0",
  });
  const reading = element("output");
  slider.oninput = () => {
    const offset = slider.valueAsNumber;
    setText(reading, `${offset < 0 ? "−" : "+"}${Math.abs(offset).toFixed(2)}`);
    requests.notify("sim_arousal", { offset });
  };
  // The daemon keeps the offset of an earlier page.
  slider.dispatchEvent(new Event("input"));
  // After a drag, the arrow keys belong to the game again.
  slider.onpointerup = () => slider.blur();
  return box("line", labelled("Simulated arousal", slider), reading);
}

const summary = new Summary();
export const plots = new StationPlots();
const consoleLink = element("a", { href: address("/console/", { token }) }, "Console");
byId("side").append(
  summary.root,
  box("line", ...(station.simulated ? [arousalSlider()] : []), consoleLink),
  plots.root,
);
feedPlots({ station: station.name, token }, () => plots);
watchStatus(requests, ({ stations }) => {
  summary.show(station.name, stations[station.name]);
  plots.showStatus(stations[station.name]);
});

// On the operator's connection, the game's events would be stored as the operator's.
const game = new Requests("game", query.get("game_token"));
game.common.station = station.name;
game.onRefusal = requests.onRefusal;
export const stage = new Stage(byId("stage"), game, station.name);
const freePlay = new FreePlay(stage, game);

/** The ball plays by itself, game after game, until somebody takes over. */
function attract() {
  const hint = box("hint", "Playing by itself. Press an arrow key to take over.");
  const usualEnd = freePlay.onEnd;
  byId("stage").append(hint);
  stage.automatic = true;
  freePlay.onEnd = () => freePlay.play();
  stage.keys.onPress = () => {
    stage.keys.onPress = () => {};
    stage.automatic = false;
    freePlay.onEnd = usualEnd;
    hint.remove();
    freePlay.play();
  };
  freePlay.play();
}

// Games that nobody played do not belong in a real person's record.
if (station.simulated) attract();
else freePlay.showMenu();
