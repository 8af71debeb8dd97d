// The follow camera, as weighted constraints on its position.

/** @typedef {{distance: number, height: number, coherence: number}} Profile */
/** @typedef {Profile & {smoothing: number, fog: number}} Steering `fog` is from 0 to 1 */

const REFERENCE_FRAME_S = 0.2;

/** @param {Profile} profile @returns {Steering} */
export const withSmoothing = (profile) => ({
  fog: 0,
  ...profile,
  smoothing: -REFERENCE_FRAME_S / Math.log(profile.coherence),
});

export const HOME = withSmoothing({ distance: 4.25, height: 10.5, coherence: 0.18 });

/**
 * The value that minimises the sum of weight * (value - wanted)².
 * @param {{weight: number, wanted: number}[]} constraints
 */
function solve(...constraints) {
  let [moment, total] = [0, 0];
  for (const { weight, wanted } of constraints) {
    moment += weight * wanted;
    total += weight;
  }
  return moment / total;
}

/**
 * The camera stays due south of the ball, so that each arrow key keeps its meaning. Distance and
 * height then each bear on one coordinate, and the least total cost is found exactly, one
 * coordinate at a time.
 */
export class FollowCamera {
  position = { x: 0, y: HOME.height, z: HOME.distance };
  /** The point on the floor that it looks at. */
  aim = { x: 0, z: 0 };
  coherence = HOME.coherence;

  /** @param {import("./maze.js").Point} ball @param {Steering} steering @param {number} seconds */
  step(ball, steering, seconds) {
    // Weights that follow the length of the step make the path the same at any frame rate.
    const coherenceWeight = steering.smoothing > 0 ? Math.exp(-seconds / steering.smoothing) : 0;
    /** @param {number} wanted @param {number} previous */
    const settle = (wanted, previous) =>
      solve({ weight: 1 - coherenceWeight, wanted }, { weight: coherenceWeight, wanted: previous });

    this.position = {
      x: settle(ball.x, this.position.x),
      y: settle(steering.height, this.position.y),
      z: settle(ball.z + steering.distance, this.position.z),
    };
    this.aim = { x: settle(ball.x, this.aim.x), z: settle(ball.z, this.aim.z) };
    this.coherence = steering.coherence;
  }

  /** What the player sees. @returns {Profile} */
  get shown() {
    const { position, aim, coherence } = this;
    return { distance: position.z - aim.z, height: position.y, coherence };
  }
}
