// One sentence on what the body is doing, and one on what the controls do about it.

const CAUSE_LASTS_S = 25;
const TREND_S = 3;
/** Changes smaller than these are not worth a word. */
const LEAST = { bpm: 2, skinShare: 0.01, tension: 0.03, unit: 0.05 };
const [CALM, VERY_TENSE] = [0.55, 0.72];
/** How far from midway a control is before that is plain to see. */
const ASIDE = 0.1;

/** What each control looks like as it falls and as it rises.
 * @type {Record<string, [string, string] | undefined>} */
const MOVES = {
  height: ["the camera closes in", "the camera pulls back"],
  fog: ["the fog lifts", "the fog thickens"],
};

/**
 * @typedef {object} Moment
 * @property {number} time
 * @property {number | null} bpm
 * @property {number | null} skin
 * @property {number} tension from the body alone
 * @property {number} height from Low (0) to High (1)
 * @property {number} fog
 */

const listed = new Intl.ListFormat("en");

export class Narration {
  /** The last few seconds. @type {Moment[]} */
  #recent = [];
  /** @type {{text: string, before: Moment, peak: Moment} | undefined} */
  #cause;

  /** Something has just happened to the player. @param {string} text */
  startle(text) {
    const newest = this.#recent.at(-1);
    if (newest) this.#cause = { text, before: newest, peak: { ...newest } };
  }

  /** @param {Moment} moment @returns {[string, string]} */
  tell(moment) {
    if (moment.time < (this.#recent.at(-1)?.time ?? 0))
      [this.#recent, this.#cause] = [[], undefined];
    this.#recent.push(moment);
    while (moment.time - this.#recent[0].time > TREND_S && this.#recent.length > 2)
      this.#recent.shift();
    if (this.#cause && moment.time - this.#cause.before.time > CAUSE_LASTS_S)
      this.#cause = undefined;
    return [this.#body(moment), this.#response(moment)];
  }

  /** @param {Moment} moment */
  #body(moment) {
    if (!this.#cause) {
      const { tension } = moment;
      const how = tension < CALM ? "calm" : tension < VERY_TENSE ? "a little tense" : "very tense";
      return `The player is ${how}.`;
    }
    const { text, before, peak } = this.#cause;
    for (const key of /** @type {const} */ (["bpm", "skin", "tension"]))
      peak[key] = Math.max(peak[key] ?? 0, moment[key] ?? 0);
    const faster = peak.bpm && before.bpm ? peak.bpm - before.bpm : 0;
    const wetter = peak.skin && before.skin ? peak.skin / before.skin - 1 : 0;
    const signs = [
      faster >= LEAST.bpm && `heart rate rose by ${faster.toFixed(0)} bpm`,
      wetter >= LEAST.skinShare && `skin conductance rose by ${(100 * wetter).toFixed(0)}%`,
      peak.tension - before.tension >= LEAST.tension &&
        `tension went from ${before.tension.toFixed(2)} to ${peak.tension.toFixed(2)}`,
    ].flatMap((sign) => sign || []);
    const said = listed.format(signs);
    return said ? `${text} ${said[0].toUpperCase()}${said.slice(1)}.` : `${text} Watch the body.`;
  }

  /** @param {Moment} moment */
  #response(moment) {
    const [rise, fog] = [moment.height - this.#recent[0].height, moment.fog - this.#recent[0].fog];
    const moves = Object.entries({ height: rise, fog }).flatMap(([name, change]) =>
      Math.abs(change) < LEAST.unit ? [] : (MOVES[name]?.[Number(change > 0)] ?? []),
    );
    if (moves.length && rise > fog) return `So the game eases off: ${listed.format(moves)}.`;
    if (moves.length) return `As they calm down, ${listed.format(moves)}.`;
    if (moment.height > 0.5 + ASIDE) return "The camera stays back, to let them recover.";
    if (moment.height < 0.5 - ASIDE) return "The camera stays close, to stir them.";
    return "The game holds steady.";
  }
}
