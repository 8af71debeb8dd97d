import { box, element, minutes, setLines, setText } from "../shared/dom.js";
import { isolated } from "../shared/language.js";
import { hasSignal, isBlinded } from "./status.js";

const LOW_BATTERY = 10;

const pill = () => element("span", { className: "pill" });

/** @param {HTMLElement} target @param {string} text @param {"good" | "bad" | "plain"} tone */
function setPill(target, text, tone) {
  setText(target, text);
  target.dataset.tone = tone;
}

/** @param {string} state */
const signalTone = (state) =>
  state === "good" ? "good" : ["settling", "absent"].includes(state) ? "plain" : "bad";

/** @param {import("./status.js").Alarm[]} alarms @param {string} [station] */
export const alarmLines = (alarms, station) =>
  alarms.map(({ name, message }) => `${station ? `${station}, ` : ""}${name}: ${message}`);

/** @param {HTMLElement} target @param {string} name @param {string} state */
function showSignal(target, name, state) {
  const text = state === "absent" ? `no ${name} signal` : `${name} ${state.replace("_", " ")}`;
  setPill(target, text, signalTone(state));
}

/** A station's only sensor needs a pill only for its battery.
 * @param {import("./status.js").Sensor} sensor */
function sensorPill({ name, online, reason, battery }) {
  const made = pill();
  const facts = [
    name && `${name} ${online ? "online" : "offline"}`,
    battery != null && `battery ${battery}%`,
  ];
  const low = battery != null && battery <= LOW_BATTERY;
  setPill(made, facts.filter(Boolean).join(" · "), online === false || low ? "bad" : "plain");
  made.title = reason ?? "";
  return made;
}

/** A station's name, state, signal quality, and advice. */
export class Summary {
  #name = element("h2");
  #state = pill();
  #pulse = pill();
  #skin = pill();
  #quality = pill();
  #recording = pill();
  #sensors = box("sensors");
  #advice = element("div", { className: "advice", role: "status" });
  root = box(
    "summary",
    box(
      "row",
      this.#name,
      this.#state,
      this.#pulse,
      this.#skin,
      this.#quality,
      this.#sensors,
      this.#recording,
    ),
    this.#advice,
  );

  /** Nothing that was last heard may pass for the present. */
  showOutage() {
    setPill(this.#state, "no answer from affectd", "bad");
    for (const each of [this.#pulse, this.#skin, this.#quality, this.#recording]) setText(each, "");
    this.#sensors.replaceChildren();
    setLines(this.#advice, []);
  }

  /** @param {string} name @param {import("./status.js").Station} station */
  show(name, station) {
    const { quality, recording, session, participant, time, trial } = station;
    // Only an adaptive camera warms or holds, so a reason or a colour would give the arm away.
    const { state, reason } =
      isBlinded(station) && station.online ? { state: "blinded", reason: null } : station;
    setText(this.#name, station.simulated ? `${name} (simulated)` : name);
    const tone = state === "adapting" ? "good" : station.online ? "plain" : "bad";
    setPill(this.#state, state, tone);
    if (hasSignal(quality.bvp) && quality.bvp === quality.heart)
      showSignal(this.#pulse, "pulse", quality.bvp);
    else showSignal(this.#pulse, "heart", quality.heart);
    this.#sensors.replaceChildren(...(station.sensors ?? [station.source]).map(sensorPill));
    showSignal(this.#skin, "skin", quality.sc);
    setPill(this.#quality, `quality ${Math.round(100 * quality.score)}%`, "plain");
    const facts = [
      `recording session ${session}`,
      participant ? isolated(participant) : "no code",
      trial && `trial ${trial.trial}`,
      minutes(time),
    ];
    if (recording) setPill(this.#recording, facts.filter(Boolean).join(" · "), "good");
    else setPill(this.#recording, "not recording", "bad");
    const alarmed = station.alarms.some(({ message }) => message === reason);
    const advice = [reason && !alarmed && `Controls ${state}: ${reason}`, quality.advice];
    setLines(
      this.#advice,
      advice.flatMap((line) => line || []),
    );
  }
}
