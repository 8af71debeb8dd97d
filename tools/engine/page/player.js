// One player's engine, as the host of Maze-Ball.

import { AffectEngine } from "./affect-engine.js";
import { withSmoothing } from "./game/follow.js";
import { now } from "./shared/clock.js";

const STEP_S = 1 / 32;
const HEAD_START_S = 45;
/** A hidden tab's timers are slowed. A simulated player then waits, and does not catch up. */
const LONGEST_STEP_S = 1;
const CONTROLS = /** @type {const} */ ({
  distance: [2.5, 6, "falls"],
  height: [6, 15, "falls"],
  coherence: [0.01, 0.35, "falls"],
  fog: [0, 1, "rises"],
});

export class Player {
  #updatedAt = now();

  /** @param {import("./simulated-strap.js").SimulatedStrap | null} simulated */
  static async create(simulated) {
    const player = new Player(await AffectEngine.create(), simulated);
    if (simulated) player.#simulate(simulated, HEAD_START_S);
    return player;
  }

  /** @param {AffectEngine} engine
   * @param {import("./simulated-strap.js").SimulatedStrap | null} simulated */
  constructor(engine, simulated) {
    this.engine = engine;
    this.simulated = simulated;
    for (const [name, [low, high, tension]] of Object.entries(CONTROLS))
      engine.declare(name, low, high, tension);
  }

  /** From Low (0) to High (1). @param {keyof typeof CONTROLS} name */
  unit(name) {
    const [low, high] = CONTROLS[name];
    return (this.engine.control(name) - low) / (high - low);
  }

  get steering() {
    const [distance, height, coherence, fog] = Object.keys(CONTROLS).map((name) =>
      this.engine.eased(name),
    );
    return { ...withSmoothing({ distance, height, coherence }), fog };
  }

  update() {
    const seconds = now() - this.#updatedAt;
    this.#updatedAt += seconds;
    if (this.simulated) this.#simulate(this.simulated, Math.min(seconds, LONGEST_STEP_S));
    else this.engine.update(seconds);
  }

  /** @param {import("./simulated-strap.js").SimulatedStrap} strap @param {number} seconds */
  #simulate(strap, seconds) {
    for (let left = seconds; left > 0; left -= STEP_S) {
      const step = Math.min(left, STEP_S);
      const packet = strap.step(step, (this.unit("fog") - this.unit("height")) / 2);
      if (packet) this.engine.pushPacket(packet);
      this.engine.update(step);
    }
  }
}
