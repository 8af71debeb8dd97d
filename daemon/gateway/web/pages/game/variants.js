/**
 * @typedef {object} Variant
 * @property {string} name
 * @property {string} label
 * @property {import("./follow.js").Profile | null} camera null lets affectd steer
 * @property {boolean} lowWalls
 */

/** Numbered so that 1 and 6 are the paper's 1 and 6. @param {number} index @returns {Variant} */
function fixedVariant(index) {
  const [high, far, slow] = [index & 4, index & 2, index & 1];
  return {
    name: String(index + 1),
    label: `${index + 1}: ${high ? "high" : "low"}, ${far ? "far" : "near"}, ${slow ? "slow" : "quick"}`,
    camera: { distance: far ? 6 : 2.5, height: high ? 15 : 6, coherence: slow ? 0.35 : 0.01 },
    lowWalls: false,
  };
}

/** @type {Variant[]} */
export const VARIANTS = [
  { name: "adaptive", label: "Adaptive", camera: null, lowWalls: false },
  ...Array.from({ length: 8 }, (_, index) => fixedVariant(index)),
  { name: "9", label: "9: low walls", camera: null, lowWalls: true },
];
