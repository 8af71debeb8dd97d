import { box, element, minutes, setLines, setText } from "../shared/dom.js";
import { isBlinded } from "./status.js";

const pill = () => element("span", { className: "pill" });

/** @param {HTMLElement} target @param {string} text @param {"good" | "bad" | "plain"} tone */
function setPill(target, text, tone) {
  setText(target, text);
  target.dataset.tone = tone;
}

/** @param {string} state */
const signalTone = (state) =>
  state === "good" ? "good" : ["settling", "absent"].includes(state) ? "plain" : "bad";

/** @param {import("./status.js").Alarm[]} alarms */
export const alarmLines = (alarms) => alarms.map(({ name, message }) => `${name}: ${message}`);

/** A station's name, state, signal quality, advice and alarms. */
export class Summary {
  #name = element("h2");
  #state = pill();
  #pulse = pill();
  #skin = pill();
  #quality = pill();
  #recording = pill();
  #alarms = element("div", { className: "alarms", role: "alert" });
  #advice = element("div", { className: "advice", role: "status" });
  root = box(
    "summary",
    box("row", this.#name, this.#state, this.#pulse, this.#skin, this.#quality, this.#recording),
    this.#alarms,
    this.#advice,
  );

  /** @param {string} name @param {import("./status.js").Station} station */
  show(name, station) {
    const { quality, recording, session, participant, time, trial } = station;
    // Only an adaptive camera warms or holds, so a reason or a colour would give the arm away.
    const { state, reason } =
      isBlinded(station) && station.online ? { state: "blinded", reason: null } : station;
    setText(this.#name, station.simulated ? `${name} (simulated)` : name);
    const tone = state === "adapting" ? "good" : station.online ? "plain" : "bad";
    setPill(this.#state, state, tone);
    setPill(this.#pulse, `pulse ${quality.bvp.replace("_", " ")}`, signalTone(quality.bvp));
    setPill(this.#skin, `skin ${quality.sc.replace("_", " ")}`, signalTone(quality.sc));
    setPill(this.#quality, `quality ${Math.round(100 * quality.score)}%`, "plain");
    const facts = [
      `recording session ${session}`,
      participant,
      trial && `trial ${trial.trial}`,
      minutes(time),
    ];
    if (recording) setPill(this.#recording, facts.filter(Boolean).join(" · "), "good");
    else setPill(this.#recording, "not recording", "bad");
    setLines(this.#alarms, alarmLines(station.alarms));
    const alarmed = station.alarms.some(({ message }) => message === reason);
    const advice = [reason && !alarmed && `Camera ${state}: ${reason}`, quality.advice];
    setLines(
      this.#advice,
      advice.flatMap((line) => line || []),
    );
  }
}
