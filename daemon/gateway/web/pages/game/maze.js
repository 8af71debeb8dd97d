// The level: a square of cells, with thin walls between them and no dead ends.

export const SIDE = 13;
export const CELL = 2.6;
export const WALL_THICKNESS = 0.5;
const EXTRA_OPENINGS = 22;

/** @typedef {{x: number, z: number}} Point x runs east and z south */
/** @typedef {Point & {width: number, depth: number}} Wall */

/** Mulberry32: numbers in [0, 1). @param {number} seed */
export function seededRandom(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** @template T @param {T[]} items @param {() => number} random */
export const pick = (items, random) => items[Math.floor(random() * items.length)];

/** @param {Point} a @param {Point} b */
export const separation = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);

export const CELLS = Array.from({ length: SIDE * SIDE }, (_, cell) => cell);
const MIDDLE = (SIDE - 1) / 2;

/** @param {number} cell @returns {Point} */
export const centreOf = (cell) => ({
  x: ((cell % SIDE) - MIDDLE) * CELL,
  z: (Math.floor(cell / SIDE) - MIDDLE) * CELL,
});

/** @param {Point} point */
export const cellAt = ({ x, z }) =>
  Math.round(z / CELL + MIDDLE) * SIDE + Math.round(x / CELL + MIDDLE);

/** @param {number} cell */
const neighbours = (cell) =>
  [cell - SIDE, cell - 1, cell + 1, cell + SIDE].filter(
    (other) => other in CELLS && separation(centreOf(cell), centreOf(other)) < 1.5 * CELL,
  );

export class Maze {
  /** Per cell, the cells that it opens onto. @type {number[][]} */
  exits = CELLS.map(() => []);

  /** @param {number} seed */
  constructor(seed) {
    const random = seededRandom(seed);
    const path = [0];
    while (path.length) {
      const cell = path[path.length - 1];
      const fresh = neighbours(cell).filter((other) => !this.exits[other].length);
      if (fresh.length) path.push(this.#openOne(cell, fresh, random));
      else path.pop();
    }
    for (const cell of CELLS)
      if (this.exits[cell].length < 2) this.#openOne(cell, this.#closedSides(cell), random);
    for (let count = 0; count < EXTRA_OPENINGS; count++) {
      const corridors = CELLS.filter((cell) => this.#closedSides(cell).length > 1);
      const cell = pick(corridors, random);
      this.#openOne(cell, this.#closedSides(cell), random);
    }
    this.walls = this.#listWalls();
    this.wallsNear = CELLS.map((cell) =>
      this.walls.filter((wall) => separation(wall, centreOf(cell)) < 1.2 * CELL),
    );
  }

  /** @param {number} cell */
  #closedSides(cell) {
    return neighbours(cell).filter((other) => !this.exits[cell].includes(other));
  }

  /** @param {number} cell @param {number[]} choices @param {() => number} random */
  #openOne(cell, choices, random) {
    const other = pick(choices, random);
    this.exits[cell].push(other);
    this.exits[other].push(cell);
    return other;
  }

  #listWalls() {
    /** @type {Wall[]} */
    const walls = [];
    const [long, thin] = [CELL + WALL_THICKNESS, WALL_THICKNESS];
    for (const cell of CELLS) {
      const { x, z } = centreOf(cell);
      if (cell % SIDE === 0) walls.push({ x: x - CELL / 2, z, width: thin, depth: long });
      if (cell < SIDE) walls.push({ x, z: z - CELL / 2, width: long, depth: thin });
      if (!this.exits[cell].includes(cell + 1))
        walls.push({ x: x + CELL / 2, z, width: thin, depth: long });
      if (!this.exits[cell].includes(cell + SIDE))
        walls.push({ x, z: z + CELL / 2, width: long, depth: thin });
    }
    return walls;
  }

  /** Per cell, the steps to the nearest of `starts`.
   * @param {number[]} starts @param {Set<number>} [blocked] */
  stepsFrom(starts, blocked) {
    const steps = CELLS.map((cell) => (starts.includes(cell) ? 0 : Infinity));
    const queue = [...starts];
    for (const cell of queue)
      for (const other of this.exits[cell])
        if (steps[other] === Infinity && !blocked?.has(other)) {
          steps[other] = steps[cell] + 1;
          queue.push(other);
        }
    return steps;
  }
}
