import { cellAt, centreOf } from "./maze.js";

/**
 * The key that a fair player would hold: towards the nearest token that no zombie bars, or else
 * away from the zombies.
 * @param {import("./world.js").World} world
 * @returns {import("./maze.js").Point}
 */
export function autopilot({ maze, ball, tokens, zombies }) {
  const here = cellAt(ball);
  const barred = new Set(zombies.flatMap((zombie) => [cellAt(zombie), zombie.to]));
  const safeTokens = [...tokens].filter((cell) => !barred.has(cell));
  const toToken = maze.stepsFrom(safeTokens, barred);
  const toZombie = maze.stepsFrom([...barred]);
  const cost = (/** @type {number} */ cell) => Math.min(toToken[cell], 1000 - toZombie[cell]);
  const next = maze.exits[here].reduce((best, cell) => (cost(cell) < cost(best) ? cell : best));
  const [from, to] = tokens.has(here) ? [ball, centreOf(here)] : [centreOf(here), centreOf(next)];
  return { x: Math.sign(Math.round(to.x - from.x)), z: Math.sign(Math.round(to.z - from.z)) };
}
