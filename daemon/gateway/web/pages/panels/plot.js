import { now } from "../shared/clock.js";
import { box, element, minutes, setText } from "../shared/dom.js";

export const [CYAN, GOLD, PINK] = ["#5ad7f0", "#ffc53d", "#ff7b9c"];
export const [GREEN, WHITE] = ["#63dd9b", "#e9edf8"];
const QUIET = "#a2adcb";
const AXIS_WIDTH = 36;
/** A longer silence is drawn as a gap. */
const GAP_S = 2.5;

// Its legend sets inline styles even when off, which the content security policy refuses.
Dygraph.PLUGINS = Dygraph.PLUGINS.filter((plugin) => plugin !== Dygraph.Plugins.Legend);

/** @typedef {{name: string, color: string, dashed?: boolean}} Line */
/** @typedef {{time: number, color: string, value?: number, text?: string}} Marker */

/** The last so many seconds of some lines, with markers: a dot on a value, or else a rule. */
export class Plot {
  /** Time, then a value per line. @type {number[][]} */
  rows = [];
  /** @type {Marker[]} */
  markers = [];
  #title = element("h3");
  #reading = element("output");
  #caption = element("figcaption", {}, this.#title, this.#reading);
  #area = box("plot-area");
  #changed = false;
  #addedAt = 0;
  /** @type {import("dygraphs").default | undefined} */
  #graph;
  #seconds;
  /** @type {Line[]} */
  #lines = [];
  #range;

  /** @param {string} title @param {number} seconds @param {Line[]} lines
   * @param {[number, number]} [range] */
  constructor(title, seconds, lines, range) {
    this.#seconds = seconds;
    this.#range = range;
    this.title = title;
    this.lines = lines;
    this.#reading.ariaLive = "off";
    this.root = element("figure", { className: "plot" }, this.#caption, this.#area);
    new ResizeObserver(() => this.#graph?.resize()).observe(this.#area);
  }

  /** Other lines than before start the plot afresh. @param {Line[]} lines */
  set lines(lines) {
    if (JSON.stringify(lines) === JSON.stringify(this.#lines)) return;
    this.#lines = lines;
    this.clear();
    const keys = lines.map(({ name, color, dashed }) => {
      const key = element("small", { className: dashed ? "key dashed" : "key" }, name);
      key.style.setProperty("--line", color);
      return key;
    });
    const named = keys.length > 1 || this.#range;
    this.#caption.replaceChildren(this.#title, this.#reading, ...(named ? keys : []));
  }

  /** @param {string} text */
  set title(text) {
    setText(this.#title, text);
  }

  /** @param {string} text */
  set reading(text) {
    setText(this.#reading, text);
  }

  /** @param {number} time @param {(number | null | undefined)[]} values */
  add(time, ...values) {
    const last = this.rows.at(-1)?.[0] ?? time;
    if (time < last) this.clear();
    else if (Math.min(time - last, now() - this.#addedAt) > GAP_S)
      this.rows.push([last, ...values.map(() => NaN)]);
    this.rows.push([time, ...values.map((value) => value ?? NaN)]);
    const oldest = time - this.#seconds;
    while (this.rows[0][0] < oldest) this.rows.shift();
    while (this.markers[0]?.time < oldest) this.markers.shift();
    this.#changed = true;
    this.#addedAt = now();
  }

  clear() {
    this.rows = [];
    this.markers = [];
    this.#graph?.destroy();
    this.#graph = undefined;
  }

  draw() {
    // A graph made without room would give itself a fixed size for good.
    const roomy = this.#area.clientWidth && this.#area.clientHeight;
    if (!this.#changed || !this.rows.length || !roomy) return;
    this.#changed = false;
    const start = Math.max(this.rows[0][0], this.rows[this.rows.length - 1][0] - this.#seconds);
    const dateWindow = /** @type {[number, number]} */ ([start, start + this.#seconds]);
    if (this.#graph) return this.#graph.updateOptions({ file: this.rows, dateWindow });
    const surface = box("plot-surface");
    this.#area.replaceChildren(surface);
    this.#graph = new Dygraph(surface, this.rows, { ...this.#options(), dateWindow });
  }

  /** @returns {import("dygraphs").dygraphs.Options} */
  #options() {
    const styles = this.#lines.map(({ name, color, dashed }) => [
      name,
      { color, strokeWidth: 1.6, strokePattern: dashed ? [5, 4] : null },
    ]);
    return {
      labels: ["time", ...this.#lines.map((line) => line.name)],
      series: Object.fromEntries(styles),
      valueRange: this.#range,
      yRangePad: 6,
      highlightCircleSize: 0,
      interactionModel: {},
      axisLabelFontSize: 10,
      axisLineColor: "#323c5e",
      gridLineColor: "#4a567f",
      axes: {
        x: { axisLabelFormatter: (time) => minutes(Number(time)), pixelsPerLabel: 60 },
        y: { axisLabelWidth: AXIS_WIDTH, pixelsPerLabel: 15 },
      },
      underlayCallback: (pen, area, graph) => this.#drawMarkers(pen, area, graph),
    };
  }

  /** @param {CanvasRenderingContext2D} pen @param {import("dygraphs").dygraphs.Area} area
   * @param {Readonly<import("dygraphs").default>} graph */
  #drawMarkers(pen, area, graph) {
    pen.font = "10px system-ui, sans-serif";
    let [line, lastEnd] = [0, -Infinity];
    for (const { time, color, value, text } of this.markers) {
      const x = graph.toDomXCoord(time) ?? 0;
      pen.fillStyle = color;
      if (value === undefined) pen.fillRect(x, area.y, 1, area.h);
      else pen.fill(new Path2D(`M${x} ${graph.toDomYCoord(value)}m-3 0a3 3 0 1 0 0-.01z`));
      if (!text) continue;
      const label = text.slice(0, 24);
      line = x < lastEnd ? (line + 1) % 3 : 0;
      lastEnd = x + pen.measureText(label).width;
      pen.fillStyle = QUIET;
      pen.fillText(label, x + 3, area.y + 10 * (line + 1));
    }
  }
}
