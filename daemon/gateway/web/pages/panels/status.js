import { messageOf, notice } from "../shared/dom.js";
import { sleep } from "../shared/requests.js";

const POLL_S = 0.5;

/** @typedef {{name: string, message: string}} Alarm */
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
 * @property {{score: number, bvp: string, sc: string, advice: string | null}} quality
 * @property {string} goal
 * @property {string[]} warnings
 * @property {Record<string, Estimate> | null} [estimates]
 * @property {{provisional: boolean} | null} baseline
 * @property {{ends_at: number} | null} rest
 * @property {{trial: number} | null} trial
 * @property {Alarm[]} alarms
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

/**
 * While the daemon cannot be reached, the body has the class `stale`.
 * @param {import("../shared/requests.js").Requests} requests
 * @param {(status: Status) => void} show
 */
export async function watchStatus(requests, show) {
  for (; ; await sleep(POLL_S)) {
    const status = await requests.ask("status").catch((error) => notice(messageOf(error)));
    if (status && document.body.classList.contains("stale")) notice("");
    document.body.classList.toggle("stale", !status);
    if (status) show(status);
  }
}
