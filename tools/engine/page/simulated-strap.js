// A made-up player who wears a strap, for visitors who have none.

const REST_BPM = 68;
const BREATH = { bpm: 2, seconds: 4.3 };
const FRIGHT = { bpm: 18, fadeS: 12 };
const BODY_LAG_S = 1.5;
/** What the controls add, from their calmest to their most stirring. */
const CONTROLS_BPM = 6;
const HAS_CONTACT_AND_INTERVALS = 0x16;

export class SimulatedStrap {
  #time = 0;
  #sinceBeatS = 0;
  #fright = 0;
  #aboveRestBpm = 0;

  /** @param {number} size 1 for a bad one */
  frighten(size) {
    this.#fright = Math.min(this.#fright + size, 1.5);
  }

  /** The packet of a beat that fell in this short step, if one did.
   * @param {number} seconds @param {number} stirring by the controls, from -0.5 to 0.5 */
  step(seconds, stirring) {
    this.#time += seconds;
    this.#sinceBeatS += seconds;
    this.#fright *= Math.exp(-seconds / FRIGHT.fadeS);
    const wanted = FRIGHT.bpm * this.#fright + CONTROLS_BPM * stirring;
    this.#aboveRestBpm += ((wanted - this.#aboveRestBpm) * seconds) / BODY_LAG_S;
    const breath = BREATH.bpm * Math.sin((2 * Math.PI * this.#time) / BREATH.seconds);
    const bpm = REST_BPM + this.#aboveRestBpm + breath;
    if (this.#sinceBeatS < 60 / bpm) return null;
    this.#sinceBeatS -= 60 / bpm;
    const interval = Math.round((1024 * 60) / bpm);
    return Uint8Array.of(HAS_CONTACT_AND_INTERVALS, Math.round(bpm), interval, interval >> 8);
  }
}
