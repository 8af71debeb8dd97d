import { box, element, minutes, setText } from "../shared/dom.js";
import { STREAK_S } from "./world.js";

const HURRY_S = 10;

/** Score, streak and time: nothing about the player's body or the camera. */
export class Hud {
  #score = element("strong", { id: "score" });
  #streak = element("b");
  #streakLeft = box("streak-left");
  #clock = element("strong", { id: "clock" });
  #points = box("points");
  #flash = box("flash");
  root = box(
    "hud",
    this.#flash,
    box("dial", element("small", {}, "Score"), this.#score, this.#streak, this.#streakLeft),
    box("dial", element("small", {}, "Time"), this.#clock),
    this.#points,
  );

  /** @param {import("./world.js").World} world */
  show({ score, streak, streakUntil, time, seconds }) {
    setText(this.#score, String(score));
    setText(this.#streak, streak > 1 ? `×${streak}` : "");
    setText(this.#clock, minutes(Math.ceil(seconds - time)));
    this.#streakLeft.style.scale = `${streak ? (streakUntil - time) / STREAK_S : 0} 1`;
    this.#clock.classList.toggle("hurry", seconds - time < HURRY_S);
  }

  /** @param {import("./world.js").Happening} happening */
  announce({ name, points }) {
    const hit = name === "zombie_hit";
    setText(this.#points, hit ? (points ? `−${-points}` : "Ouch") : `+${points}`);
    this.#points.classList.toggle("hurry", hit);
    this.#points.animate({ opacity: [1, 1, 0], translate: ["0 0", "0 -3rem"] }, 700);
    if (hit) this.#flash.animate({ opacity: [1, 0] }, 600);
  }
}
