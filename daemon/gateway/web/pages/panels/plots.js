import { box, figure } from "../shared/dom.js";
import { subscribe } from "../shared/socket.js";
import { Plot } from "./plot.js";
import { isBlinded } from "./status.js";

const [CYAN, GOLD, PINK, GREEN, WHITE] = ["#5ad7f0", "#ffc53d", "#ff7b9c", "#63dd9b", "#e9edf8"];
const PULSE_S = 8;
const HALF_SAMPLE_S = 1 / 64;
const HISTORY_S = 90;
const SLOW_STEP_S = 0.25;
const DRAW_MS = 125;
const AXES = ["distance", "height", "coherence"];

/** @param {string[]} names @param {string[]} colors */
const lines = (names, colors) => names.map((name, index) => ({ name, color: colors[index] }));

/** @param {Plot} plot @param {number} time */
const due = (plot, time) => Math.abs(time - (plot.rows.at(-1)?.[0] ?? -Infinity)) >= SLOW_STEP_S;

/** One station's live plots. */
export class StationPlots {
  pulse = new Plot("Pulse", PULSE_S, lines(["bvp"], [PINK]));
  skin = new Plot("Skin conductance", HISTORY_S, lines(["sc"], [GREEN]));
  estimate = new Plot(
    "Estimate",
    HISTORY_S,
    [
      { name: "estimate", color: CYAN },
      { name: "goal", color: WHITE, dashed: true },
    ],
    [0, 1],
  );
  parts = new Plot("Its two parts", HISTORY_S, lines(["body", "camera"], [PINK, GOLD]));
  camera = new Plot("Camera", HISTORY_S, lines(AXES, [CYAN, GOLD, PINK]), [0, 1]);
  affect = new Plot("Arousal", HISTORY_S, lines(["arousal", "valence"], [GOLD, CYAN]), [-1, 1]);
  /** The state whose estimate is plotted; else the goal's first. @type {string | null} */
  chosenState = null;
  #slow = [this.skin, this.estimate, this.parts, this.camera, this.affect];
  root = box("plots", this.pulse.root, ...this.#slow.map((plot) => plot.root));
  #plottedState = "";
  #session = -1;
  #blinded = true;
  #turn = 0;

  constructor() {
    setInterval(() => {
      if (document.hidden) return;
      this.pulse.draw();
      // The slow plots take turns, which spreads their cost.
      this.#slow[this.#turn++ % this.#slow.length].draw();
    }, DRAW_MS);
  }

  /** @param {string} kind @param {any} message of the monitor or camera feed */
  receive(kind, message) {
    const { time, session } = message;
    if (session !== this.#session) return;
    if (kind === "sample") {
      this.pulse.add(time, message.bvp);
      if (due(this.skin, time)) this.skin.add(time, message.sc);
    } else if (kind === "beat") {
      const value = this.pulse.rows.find((row) => Math.abs(row[0] - time) <= HALF_SAMPLE_S)?.[1];
      if (value !== undefined) this.pulse.markers.push({ time, value, color: WHITE });
    } else if (kind === "event" && message.name !== "token") {
      const hit = message.name === "zombie_hit";
      this.skin.markers.push({
        time,
        color: hit ? "#ff3545" : "#66739f",
        text: hit ? "" : message.name,
      });
    } else if (kind === "camera" && !this.#blinded && due(this.camera, time)) {
      this.camera.add(time, ...AXES.map((axis) => message.unit[axis]));
      this.camera.reading = AXES.map((axis) =>
        figure(message[axis], axis === "coherence" ? 2 : 1),
      ).join(" · ");
    }
  }

  /** @param {import("./status.js").Station} station */
  showStatus(station) {
    const { session, time, affect } = station;
    const blinded = isBlinded(station);
    if (session !== this.#session) for (const plot of [this.pulse, ...this.#slow]) plot.clear();
    this.#session = session;
    this.#blinded = blinded;
    this.pulse.reading = `${figure(station.heart_rate, 0)} bpm`;
    this.skin.reading = `${figure(station.sc, 2)} µS`;
    this.affect.root.hidden = !affect;
    if (affect) {
      const proxy = affect.valence_is_proxy ? " (heart-rate proxy)" : "";
      this.affect.add(time, affect.arousal, affect.valence);
      this.affect.title = `Arousal, valence${proxy}`;
      this.affect.reading = `${figure(affect.arousal, 2)} · ${figure(affect.valence, 2)}`;
    }
    if (!blinded) return this.#showEstimate(station);
    // A still camera would give away the fixed arm.
    for (const plot of [this.estimate, this.parts, this.camera]) {
      plot.clear();
      plot.reading = "hidden: blinded";
    }
  }

  /** @param {import("./status.js").Station} station */
  #showEstimate({ estimates, goal, time }) {
    const known = Object.keys(estimates ?? {});
    const state = [this.chosenState ?? "", goal.split(" ")[0], ...known].find((name) =>
      known.includes(name),
    );
    if (!state || !estimates) return;
    if (state !== this.#plottedState) for (const plot of [this.estimate, this.parts]) plot.clear();
    this.#plottedState = state;
    const { value, target, body_part: body, camera_part: camera } = estimates[state];
    this.estimate.title = `Estimate of ${state}`;
    this.estimate.reading = figure(value, 2);
    this.estimate.add(time, value, target);
    this.parts.reading = `${figure(body, 2)} · ${figure(camera, 2)}`;
    this.parts.add(time, body, camera);
  }
}

/**
 * @param {{station?: string, token: string | null}} parameters
 * @param {(station: string) => StationPlots | undefined} plotsOf
 */
export function feedPlots({ station, token }, plotsOf) {
  /** @type {Parameters<typeof subscribe>[2]} */
  const receive = (kind, name, message) => plotsOf(name)?.receive(kind, message);
  subscribe("monitor", { station, token }, receive);
  subscribe("camera", { station }, receive);
}
