// Maze-Ball on the WebAssembly engine, with a strap or a simulated player, and no daemon.

import { GAME_S, Stage } from "./game/stage.js";
import { Narration } from "./panels/narration.js";
import { CYAN, GOLD, PINK, Plot } from "./panels/plot.js";
import { Player } from "./player.js";
import { box, byId, figure, ignoreRepeats, setLines, setText } from "./shared/dom.js";
import { bluetoothTrouble, pairingTrouble, Strap } from "./shared/strap.js";
import { SimulatedStrap } from "./simulated-strap.js";

const UPDATE_MS = 30;
const SHOW_MS = 250;
const PLOTTED_S = 60;
const HIT_FRIGHT = 0.5;

export let player = await Player.create(new SimulatedStrap());
const strap = new Strap();
const narration = new Narration();
const [pair, simulate, fright] = /** @type {HTMLButtonElement[]} */ (
  ["pair", "simulate", "fright"].map(byId)
);
const controlLines = [
  { name: "camera height", color: GOLD },
  { name: "fog", color: CYAN },
];
const plots = {
  heart: new Plot("Heart rate", PLOTTED_S, [{ name: "bpm", color: PINK }]),
  tension: new Plot("Tension", PLOTTED_S, [{ name: "body alone", color: CYAN }], [0, 1]),
  controls: new Plot("Controls", PLOTTED_S, controlLines, [0, 1]),
};
export const stage = new Stage(byId("stage"), {
  get steering() {
    return player.steering;
  },
  shown() {},
  event: (name) => name === "zombie_hit" && startle("A zombie hit!", HIT_FRIGHT),
});

/** @param {string} cause @param {number} size */
function startle(cause, size) {
  narration.startle(cause);
  player.simulated?.frighten(size);
}

function showSource() {
  const texts = {
    unpaired: "This player is simulated. Nobody is being measured.",
    connecting: `Connecting to ${strap.name}…`,
    connected: `Connected to ${strap.name}.`,
    reconnecting: `Lost ${strap.name}. It reconnects by itself when it is worn and in range.`,
  };
  setText(byId("source"), texts[strap.state]);
  byId("source").dataset.state = strap.state;
  simulate.hidden = strap.state === "unpaired";
  fright.hidden = !simulate.hidden;
}

/** Each person starts afresh, since tension compares them with their own past.
 * @param {SimulatedStrap | null} simulated */
async function changePlayer(simulated) {
  player = await Player.create(simulated);
  for (const plot of Object.values(plots)) plot.clear();
}

/** @param {unknown} error */
const explainPairing = (error) => setText(byId("trouble"), pairingTrouble(error));

function show() {
  const { time, heartRate: bpm, bodyTension: tension, state, reason } = player.engine;
  const [height, fog] = [player.unit("height"), player.unit("fog")];
  plots.heart.add(time, bpm);
  plots.heart.reading = `${figure(bpm, 0)} bpm`;
  plots.tension.add(time, tension);
  plots.tension.reading = figure(tension, 2);
  plots.controls.add(time, height, fog);
  if (!document.hidden) for (const plot of Object.values(plots)) plot.draw();
  const story =
    state === "adapting" && tension !== null
      ? narration.tell({ time, bpm, skin: null, tension, height, fog })
      : [`The controls are waiting: ${reason}.`];
  setLines(byId("story"), story);
}

/** The ball plays by itself until somebody takes over. */
async function play() {
  const hint = box("hint", "Playing by itself. Press an arrow key to take over.");
  byId("stage").append(hint);
  stage.automatic = true;
  stage.keys.onPress = () => {
    if (!stage.automatic) return;
    stage.automatic = false;
    hint.remove();
    stage.abandon();
  };
  for (;;) await stage.play({ seconds: GAME_S, lowWalls: false });
}

ignoreRepeats();
strap.onState = showSource;
strap.onPacket = (/** @type {Uint8Array} */ packet) => {
  if (player.simulated) return;
  player.update();
  player.engine.pushPacket(packet);
};
pair.onclick = () =>
  strap.pair().then(() => {
    setText(byId("trouble"), "");
    return changePlayer(null);
  }, explainPairing);
simulate.onclick = () => {
  strap.stop();
  changePlayer(new SimulatedStrap());
};
fright.onclick = () => {
  stage.flash();
  startle("A fright!", 1);
};
fright.disabled = false;
byId("plots").append(...Object.values(plots).map((plot) => plot.root));
showSource();
setInterval(() => player.update(), UPDATE_MS);
setInterval(show, SHOW_MS);
play();

const trouble = await bluetoothTrouble();
setText(byId("trouble"), trouble);
pair.disabled = Boolean(trouble);
