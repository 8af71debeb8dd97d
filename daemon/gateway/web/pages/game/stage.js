import { now } from "../shared/clock.js";
import { box, element } from "../shared/dom.js";
import { autopilot } from "./autopilot.js";
import { FollowCamera, withSmoothing } from "./follow.js";
import { Hud } from "./hud.js";
import { Keys, letterKeys } from "./keys.js";
import { Maze } from "./maze.js";
import { playSound } from "./sound.js";
import { View } from "./view.js";
import { STEP_S, World } from "./world.js";

export const GAME_S = 90;
export const INSTRUCTIONS = `Roll with the arrow keys, or ${await letterKeys()}. Gather gold, quickly for a streak, and keep away from the red zombies.`;
const SHOWN_EVERY_S = 0.25;
const LONGEST_FRAME_S = 1;
/** Over one frame, since messages may only be waiting behind a slow one. */
const LOST_LONGEST_S = 1.5 * LONGEST_FRAME_S;

/**
 * @typedef {object} Round
 * @property {number} seconds
 * @property {boolean} lowWalls
 * @property {number} [maze] the level's seed
 * @property {import("./follow.js").Profile | null} [camera] used instead of the host's
 * @property {boolean} [sound]
 * @property {Record<string, string>} [words] a study's own
 */
/** @typedef {{score: number, tokens: number, hits: number, maze: number, seed: number}} Result */

/**
 * @typedef {object} Host whatever steers the game, and hears what happens in it
 * @property {import("./follow.js").Steering} steering read every frame
 * @property {boolean} [lost] whether that has gone stale
 * @property {(values: Record<string, number>) => void} shown the controls on screen, a few times a second
 * @property {(name: string, value: number, data: object) => void} event
 */

/** Runs rounds of Maze-Ball under its host's controls. */
export class Stage {
  keys = new Keys();
  follow = new FollowCamera();
  world = new World(new Maze(1), GAME_S, 1);
  /** Whether the ball plays by itself. The host then hears of no events. */
  automatic = false;
  paused = false;
  /** The one being played. @type {Round | null} */
  round = null;
  /** Where menus and questions go. */
  card = box("card");
  /** Called in a round that has gone on without the host's controls. */
  onCameraLost = () => {};
  #lostS = 0;
  #hud = new Hud();
  #finish = (/** @type {boolean} */ _complete) => {};
  #frameAt = 0;
  #frame = 0;
  #owedS = 0;
  #shownAt = 0;
  #fog = box("fog");
  #host;

  /** @param {HTMLElement} root @param {Host} host */
  constructor(root, host) {
    const canvas = element("canvas", { role: "img", ariaLabel: "The maze" });
    try {
      this.view = new View(canvas);
    } catch (error) {
      root.append(
        box("card", "Maze-Ball needs WebGL, which this browser lacks or has switched off."),
      );
      throw error;
    }
    this.#host = host;
    root.append(canvas, this.#fog, this.#hud.root, this.card);
    this.#hud.root.hidden = true;
    this.view.build(this.world.maze, false);
    new ResizeObserver(() => this.view.draw(this.world, this.follow, 0)).observe(canvas);
  }

  /** Resolves to null if abandoned. @param {Round} round @returns {Promise<Result | null>} */
  play(round) {
    this.abandon();
    const [maze, seed] = [round.maze ?? 1, crypto.getRandomValues(new Uint32Array(1))[0]];
    const world = (this.world = new World(new Maze(maze), round.seconds, seed));
    this.view.build(world.maze, round.lowWalls);
    this.round = round;
    this.#lostS = 0;
    this.follow.step(world.ball, this.#steering(), Infinity);
    this.#hud.label(round.words);
    this.#hud.root.hidden = false;
    this.pause(false);
    return new Promise((resolve) => {
      this.#finish = (complete) => {
        cancelAnimationFrame(this.#frame);
        this.round = null;
        this.#hud.root.hidden = true;
        this.#fog.style.removeProperty("--fog");
        const { score, collected, hits } = world;
        resolve(complete ? { score, tokens: collected, hits, maze, seed } : null);
      };
    });
  }

  /** Flashes the screen, as a hit does. */
  flash() {
    this.#hud.flash();
  }

  abandon() {
    if (this.round) this.#finish(false);
  }

  /** @param {boolean} paused */
  pause(paused) {
    this.paused = paused;
    this.card.hidden = !paused;
    cancelAnimationFrame(this.#frame);
    if (paused) return;
    this.#frameAt = now();
    this.#frame = requestAnimationFrame(() => this.#advance());
  }

  #steering() {
    return this.round?.camera ? withSmoothing(this.round.camera) : this.#host.steering;
  }

  #advance() {
    this.#frame = requestAnimationFrame(() => this.#advance());
    const seconds = Math.min(now() - this.#frameAt, LONGEST_FRAME_S);
    this.#frameAt = now();
    const { world } = this;
    const [push, steering] = [this.keys.read(), this.#steering()];
    for (this.#owedS += seconds; this.#owedS >= STEP_S; this.#owedS -= STEP_S) {
      if (world.time >= world.seconds) break;
      for (const each of world.step(this.automatic ? autopilot(world) : push)) this.#report(each);
      this.follow.step(world.ball, steering, STEP_S);
    }
    this.#owedS %= STEP_S;
    this.view.draw(world, this.follow, seconds);
    this.#hud.show(world);
    const fog = Math.min(Math.max(steering.fog, 0), 1);
    this.#fog.style.setProperty("--fog", fog.toFixed(2));
    if (now() - this.#shownAt >= SHOWN_EVERY_S) {
      this.#shownAt = now();
      this.#host.shown({ ...this.follow.shown, fog });
    }
    this.#lostS = this.#host.lost ? this.#lostS + seconds : 0;
    if (world.time >= world.seconds) this.#finish(true);
    else if (this.#lostS > LOST_LONGEST_S) this.onCameraLost();
  }

  /** @param {import("./world.js").Happening} happening */
  #report(happening) {
    this.view.burst(happening);
    this.#hud.announce(happening);
    if (this.automatic) return;
    if (this.round?.sound) playSound(happening, this.world.streak);
    this.#host.event(happening.name, happening.points, { score: this.world.score });
  }
}
