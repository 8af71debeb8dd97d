// Maze-Ball's rules. Nothing here draws or reads a clock: the same keys give the same game.

import { cellAt, CELLS, centreOf, pick, seededRandom, separation, SIDE } from "./maze.js";

export const STEP_S = 1 / 120;
export const BALL_RADIUS = 0.5;
export const ZOMBIE_COUNT = 10;
export const TOKEN_COUNT = 48;
export const STREAK_S = 2;

const BALL_SPEED = 7;
const BALL_GRIP_PER_S = 12;
const LANE_PULL_PER_S = 7;
const TOKEN_REACH = 1.1;
const TOKEN_POINTS = 10;
const LONGEST_STREAK = 5;
const HIT_REACH = 0.95;
const HIT_SHARE = 0.1;
const SHIELD_S = 2.5;
const DAZE_S = 3.5;
const DAZE_REACH = 5;
const WANDER_SPEED = 2.2;
// Over a game, zombies go from the first of each to the second.
const CHASE_SPEED = [3.2, 4.6];
const SCENT_CELLS = [3, 6];

/** @typedef {import("./maze.js").Point} Point */
/** @typedef {Point & {from: number, to: number, chasing: boolean, dazedUntil: number}} Zombie */
/** @typedef {Point & {name: "token" | "zombie_hit", points: number}} Happening */

/** @param {number} value @param {number} reach */
const within = (value, reach) => Math.max(-reach, Math.min(reach, value));

export class World {
  time = 0;
  score = 0;
  collected = 0;
  hits = 0;
  streak = 0;
  streakUntil = 0;
  shieldUntil = 0;
  ball = { x: 0, z: 0 };
  velocity = { x: 0, z: 0 };
  /** The cells that hold one. @type {Set<number>} */
  tokens = new Set();
  /** @type {Zombie[]} */
  zombies = [];
  #ballCell = cellAt(this.ball);
  #stepsToBall;
  #random;

  /** @param {import("./maze.js").Maze} maze @param {number} seconds @param {number} seed */
  constructor(maze, seconds, seed) {
    this.maze = maze;
    this.seconds = seconds;
    this.#random = seededRandom(seed);
    this.#stepsToBall = maze.stepsFrom([this.#ballCell]);
    while (this.tokens.size < TOKEN_COUNT) this.#addToken(1);
    while (this.zombies.length < ZOMBIE_COUNT) {
      const cell = this.#freeCell(5, new Set(this.zombies.map((zombie) => zombie.to)));
      this.zombies.push({ ...centreOf(cell), from: cell, to: cell, chasing: false, dazedUntil: 0 });
    }
  }

  /** Advances by STEP_S. @param {Point} push each part -1, 0 or 1 @returns {Happening[]} */
  step(push) {
    this.time += STEP_S;
    if (this.time > this.streakUntil) this.streak = 0;
    this.#roll(push);
    this.#keepOutOfWalls();
    if (cellAt(this.ball) !== this.#ballCell) {
      this.#ballCell = cellAt(this.ball);
      this.#stepsToBall = this.maze.stepsFrom([this.#ballCell]);
    }
    for (const zombie of this.zombies) this.#walk(zombie);
    return [...this.#collect(), ...this.#getHit()];
  }

  /** @param {number} leastSteps from the ball @param {Set<number>} taken */
  #freeCell(leastSteps, taken) {
    const free = CELLS.filter((cell) => this.#stepsToBall[cell] >= leastSteps && !taken.has(cell));
    return pick(free, this.#random);
  }

  /** @param {number} leastSteps */
  #addToken(leastSteps) {
    this.tokens.add(this.#freeCell(leastSteps, this.tokens));
  }

  /** One key towards an opening also centres the ball on it, so that corners do not catch.
   * @param {Point} push */
  #roll(push) {
    const speed = BALL_SPEED / (Math.hypot(push.x, push.z) || 1);
    const wanted = { x: push.x * speed, z: push.z * speed };
    const ahead = this.#ballCell + push.x + push.z * SIDE;
    if (this.maze.exits[this.#ballCell].includes(ahead)) {
      const across = push.x ? "z" : "x";
      wanted[across] = LANE_PULL_PER_S * (centreOf(ahead)[across] - this.ball[across]);
    }
    for (const axis of /** @type {const} */ (["x", "z"])) {
      this.velocity[axis] += (wanted[axis] - this.velocity[axis]) * BALL_GRIP_PER_S * STEP_S;
      this.ball[axis] += this.velocity[axis] * STEP_S;
    }
  }

  #keepOutOfWalls() {
    const { ball, velocity } = this;
    for (const wall of this.maze.wallsNear[this.#ballCell]) {
      const x = ball.x - wall.x - within(ball.x - wall.x, wall.width / 2);
      const z = ball.z - wall.z - within(ball.z - wall.z, wall.depth / 2);
      const gap = Math.hypot(x, z);
      if (gap >= BALL_RADIUS) continue;
      const inward = Math.min(0, (velocity.x * x + velocity.z * z) / gap);
      ball.x += (x / gap) * (BALL_RADIUS - gap);
      ball.z += (z / gap) * (BALL_RADIUS - gap);
      velocity.x -= (x / gap) * inward;
      velocity.z -= (z / gap) * inward;
    }
  }

  /** @param {number[]} range */
  #rising([first, last]) {
    return first + (last - first) * Math.min(1, this.time / this.seconds);
  }

  /** @param {Zombie} zombie */
  #walk(zombie) {
    if (this.time < zombie.dazedUntil) return;
    const stride = (zombie.chasing ? this.#rising(CHASE_SPEED) : WANDER_SPEED) * STEP_S;
    const goal = centreOf(zombie.to);
    const left = separation(zombie, goal);
    if (left <= stride) return this.#turn(zombie);
    zombie.x += ((goal.x - zombie.x) / left) * stride;
    zombie.z += ((goal.z - zombie.z) / left) * stride;
  }

  /** Zombies shun a cell that another is making for, so a pack spreads out and cuts the ball off.
   * @param {Zombie} zombie */
  #turn(zombie) {
    const steps = this.#stepsToBall;
    zombie.chasing = this.time > this.shieldUntil && steps[zombie.to] <= this.#rising(SCENT_CELLS);
    const choices = this.maze.exits[zombie.to].map((cell) => {
      const crowding = this.zombies.some((other) => other.to === cell) ? 3 : 0;
      const effort = zombie.chasing ? steps[cell] : cell === zombie.from ? 2 : 0;
      return { cell, cost: crowding + effort + this.#random() };
    });
    zombie.from = zombie.to;
    zombie.to = choices.sort((a, b) => a.cost - b.cost)[0].cell;
  }

  /** @returns {Happening[]} */
  #collect() {
    const place = centreOf(this.#ballCell);
    if (separation(this.ball, place) > TOKEN_REACH || !this.tokens.delete(this.#ballCell))
      return [];
    this.#addToken(7);
    this.streak = Math.min(this.streak + 1, LONGEST_STREAK);
    this.streakUntil = this.time + STREAK_S;
    this.collected++;
    const points = TOKEN_POINTS * this.streak;
    this.score += points;
    return [{ ...place, name: "token", points }];
  }

  /** @returns {Happening[]} */
  #getHit() {
    if (this.time < this.shieldUntil) return [];
    /** @param {number} reach */
    const near = (reach) => this.zombies.filter((each) => separation(each, this.ball) < reach);
    if (near(HIT_REACH).every((zombie) => this.time < zombie.dazedUntil)) return [];
    // The whole pack reels, so that one mistake is not punished again and again.
    for (const zombie of near(DAZE_REACH)) {
      zombie.dazedUntil = this.time + DAZE_S;
      zombie.chasing = false;
    }
    this.shieldUntil = this.time + SHIELD_S;
    this.streak = 0;
    this.hits++;
    const points = 0 - Math.ceil(HIT_SHARE * this.score);
    this.score += points;
    return [{ ...this.ball, name: "zombie_hit", points }];
  }
}
