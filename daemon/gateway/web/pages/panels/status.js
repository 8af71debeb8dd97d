import { sleep } from "../shared/clock.js";

const POLL_S = 0.5;
const PATIENCE_S = 5;

/** @typedef {{name: string, message: string}} Alarm */
/** @typedef {{what: string, by: string, gone: boolean}} Holder */
/** @typedef {{name?: string, online?: boolean, reason?: string | null, battery?: number | null}} Sensor */
/**
 * @typedef {object} Estimate
 * @property {number | null} value
 * @property {number | null} body_part
 * @property {number | null} camera_part
 * @property {number | null} target
 * @property {string | null} warning
 */
/** @typedef {{arousal: number | null, valence: number | null, valence_is_proxy: boolean}} Affect */
/**
 * @typedef {object} Study
 * @property {string} title
 * @property {boolean} blinded
 * @property {number} participants
 * @property {number} finished
 * @property {number | null} next_slot
 * @property {string | null} participant
 * @property {number | null} slot
 * @property {number | null} game
 * @property {number} games
 * @property {string | null} condition
 * @property {string | null} repeat_reason
 * @property {import("../shared/steps.js").Step} step
 */
/**
 * @typedef {object} Station what the pages use of a station's status
 * @property {boolean} online
 * @property {boolean} simulated
 * @property {boolean} blinded
 * @property {boolean} recording
 * @property {string} state
 * @property {string | null} reason
 * @property {number} session
 * @property {string | null} participant
 * @property {number} time
 * @property {number | null} heart_rate
 * @property {number | null} sc
 * @property {{score: number, bvp: string, heart: string, sc: string, advice: string | null}} quality
 * @property {Sensor} source
 * @property {Sensor[]} [sensors] only where there are several
 * @property {Record<string, number> | null} controls
 * @property {Record<string, {low: number, high: number, min: number, max: number}> | null} ranges
 * @property {Record<string, string> | null} directions what raising each control does to tension
 * @property {string | null} goal
 * @property {string[]} warnings
 * @property {Record<string, Estimate> | null} [estimates]
 * @property {{provisional: boolean} | null} baseline
 * @property {{ends_at: number} | null} rest
 * @property {{trial: number} | null} trial
 * @property {Alarm[]} alarms
 * @property {Holder[]} [holders]
 * @property {Affect | null} [affect]
 * @property {Study | null} [study]
 */
/**
 * @typedef {object} Status
 * @property {string} version
 * @property {Alarm[]} alarms
 * @property {{database: string, free_bytes: number}} storage
 * @property {Record<string, Station>} stations
 */

/** Also between a blinded study's trials, or the camera's first move would show before the news
 * that a trial has begun. @param {Station} station */
export const isBlinded = ({ blinded, study }) =>
  blinded || Boolean(study?.blinded && study.participant);

/** @param {string} state of a signal's quality */
export const hasSignal = (state) => state !== "absent";

/** Whether somebody is part-way through.
 * @param {Study | null | undefined} study */
export const takesPart = (study) => Boolean(study?.participant) && study?.step.kind !== "done";

/**
 * While the daemon cannot be reached, the body has the class `stale`.
 * @param {import("../shared/requests.js").Requests} requests
 * @param {(status: Status) => void} show
 * @param {(advice: string) => void} showOutage
 */
export async function watchStatus(requests, show, showOutage) {
  for (let heard = new Date(); ; await sleep(POLL_S)) {
    const reply = requests.ask("status").catch((refusal) => ({ refusal }));
    const status = await Promise.race([reply, sleep(PATIENCE_S)]);
    document.body.classList.toggle("stale", !status?.stations);
    if (status?.stations) {
      heard = new Date();
      show(status);
    } else if (status?.refusal.code === "unknown_station") {
      showOutage(`Check ?station= in this page's address: ${status.refusal.message}`);
    } else {
      showOutage(
        `affectd has not answered since ${heard.toLocaleTimeString()}, so assume that nothing is ` +
          "being recorded. On its machine, run “systemctl status affectd” or start it again; this " +
          "page then reconnects. If it is running, open the link that “affectctl status” prints.",
      );
    }
  }
}
