import { box, figure, significant } from "../shared/dom.js";
import { subscribe } from "../shared/socket.js";
import { CYAN, GOLD, GREEN, PINK, Plot, WHITE } from "./plot.js";
import { hasSignal, isBlinded } from "./status.js";

const PULSE_S = 8;
const HALF_SAMPLE_S = 1 / 64;
const SLOW_STEP_S = 0.25;
/** About one breath, which would otherwise swing the line. */
const BEATS_AVERAGED = 5;
const BEATS_STALE_S = 3;
const DRAW_MS = 125;
/** More than this many get a plot of double width. */
const FEW_CONTROLS = 4;
const GOLDEN_ANGLE = 137.5;

/** @param {string[]} names @param {string[]} colors */
const lines = (names, colors) =>
  names.map((name, at) => ({ name, color: colors[at] ?? `hsl(${at * GOLDEN_ANGLE}, 70%, 72%)` }));

/** @param {Plot} plot @param {number} time */
const due = (plot, time) => Math.abs(time - (plot.rows.at(-1)?.[0] ?? -Infinity)) >= SLOW_STEP_S;

/** What it would be with every control midway.
 * @param {import("./status.js").Estimate | undefined} estimate */
export const bodyAlone = (estimate) =>
  estimate?.body_part == null ? null : 1 / (1 + Math.exp(-estimate.body_part));

/** One station's live plots, of the signals and controls that it has. */
export class StationPlots {
  /** The state whose estimate is plotted; else the goal's first. @type {string | null} */
  chosenState = null;
  /** The newest that was plotted. @type {number | null} */
  bpm = null;
  #plottedState = "";
  #session = -1;
  #blinded = true;
  /** The newest. @type {{time: number, interval: number}[]} */
  #beats = [];
  #turn = 0;
  #slow;
  #brief;

  /** @param {boolean} brief only the steps from body to controls, and in their order */
  constructor(brief = false) {
    const seconds = brief ? 60 : 90;
    const estimateLines = [
      { name: "body alone", color: CYAN },
      ...(brief ? [] : [{ name: "with controls", color: GOLD }]),
      { name: "goal", color: WHITE, dashed: true },
    ];
    this.pulse = new Plot("Pulse", PULSE_S, lines(["bvp"], [PINK]));
    this.heart = new Plot("Heart rate", seconds, lines(["bpm"], [PINK]));
    this.skin = new Plot("Skin conductance", seconds, lines(["sc"], [GREEN]));
    this.estimate = new Plot("Estimate", seconds, estimateLines, [0, 1]);
    this.controls = new Plot("Controls", seconds, [], [0, 1]);
    this.affect = new Plot(
      "Arousal",
      seconds,
      lines(["arousal", "valence"], [GOLD, CYAN]),
      [-1, 1],
    );
    this.#slow = [this.heart, this.skin, this.estimate, this.controls, this.affect];
    this.#brief = brief;
    this.root = box("plots", this.pulse.root, ...this.#slow.map((plot) => plot.root));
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
      if (message.interval) this.#beats = [...this.#beats, message].slice(-BEATS_AVERAGED);
    } else if (kind === "event" && message.name !== "token") {
      this.#mark(time, message.name);
    } else if (kind === "camera" && !this.#blinded && due(this.controls, time)) {
      this.#showControls(message);
    }
  }

  /** @param {number} time @param {string} name */
  #mark(time, name) {
    const hit = name === "zombie_hit";
    const marker = { time, color: hit || name === "fright" ? "#ff3545" : "#66739f" };
    const labelled = this.heart.root.hidden ? this.skin : this.heart;
    for (const plot of [this.heart, this.skin, this.estimate, this.controls])
      plot.markers.push({ ...marker, text: plot === labelled && !hit ? name : "" });
  }

  /** @param {{time: number, unit: Record<string, number>, controls: Record<string, number>}} message */
  #showControls({ time, unit, controls }) {
    if (this.#brief && "height" in unit && "fog" in unit)
      unit = { "camera height": unit.height, fog: unit.fog };
    const names = Object.keys(unit);
    const few = names.length <= FEW_CONTROLS;
    this.controls.lines = lines(names, [GOLD, WHITE, CYAN, PINK, GREEN]);
    this.controls.root.classList.toggle("wide", !few);
    this.controls.add(time, ...Object.values(unit));
    this.controls.reading =
      few && !this.#brief ? Object.values(controls).map(significant).join(" · ") : "";
  }

  /** @param {import("./status.js").Station} station */
  showStatus(station) {
    const { session, time, affect, quality } = station;
    const blinded = isBlinded(station);
    if (session !== this.#session) for (const plot of [this.pulse, ...this.#slow]) plot.clear();
    this.#session = session;
    this.#blinded = blinded;
    // An offline station cannot say what it has, so its plots stay as they were.
    if (station.online) {
      this.pulse.root.hidden = this.#brief || !hasSignal(quality.bvp);
      this.heart.root.hidden = !hasSignal(quality.heart);
      this.skin.root.hidden = !hasSignal(quality.sc);
    }
    this.bpm = this.#heartRate(station);
    this.heart.add(time, this.bpm);
    this.heart.reading = `${figure(this.bpm, 0)} bpm`;
    this.skin.reading = `${figure(station.sc, 2)} µS`;
    this.affect.root.hidden = this.#brief || !affect || !hasSignal(quality.sc);
    if (affect) {
      const proxy = affect.valence_is_proxy ? " (heart-rate proxy)" : "";
      this.affect.add(time, affect.arousal, affect.valence);
      this.affect.title = `Arousal, valence${proxy}`;
      this.affect.reading = `${figure(affect.arousal, 2)} · ${figure(affect.valence, 2)}`;
    }
    if (!blinded) return this.#showEstimate(station);
    // Still controls would give away the fixed arm.
    for (const plot of [this.estimate, this.controls]) {
      plot.clear();
      plot.reading = "hidden: blinded";
    }
  }

  /** From the beats where there are any, since the status moves only every few seconds.
   * @param {import("./status.js").Station} station */
  #heartRate({ time, heart_rate: rate }) {
    const age = Math.abs(time - (this.#beats.at(-1)?.time ?? Infinity));
    if (rate === null || age > BEATS_STALE_S || this.#beats.length < BEATS_AVERAGED) return rate;
    return (60 * BEATS_AVERAGED) / this.#beats.reduce((sum, { interval }) => sum + interval, 0);
  }

  /** @param {import("./status.js").Station} station */
  #showEstimate({ estimates, goal, time }) {
    const known = Object.keys(estimates ?? {});
    const wanted = [this.chosenState, goal?.split(" ")[0], "tension", ...known];
    const state = wanted.find((name) => name && known.includes(name));
    if (!state || !estimates) return;
    if (state !== this.#plottedState) this.estimate.clear();
    this.#plottedState = state;
    const { value, target } = estimates[state];
    const body = bodyAlone(estimates[state]);
    this.estimate.title = this.#brief && state === "tension" ? "Tension" : `Estimate of ${state}`;
    const shown = this.#brief ? [body] : [body, value];
    this.estimate.reading = shown.map((each) => figure(each, 2)).join(" · ");
    this.estimate.add(time, ...shown, target);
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
