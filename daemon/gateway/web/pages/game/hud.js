import { box, element, minutes, setText } from "../shared/dom.js";
import { STREAK_S } from "./world.js";

const HURRY_S = 10;
const WORDS = { score: "Score", time: "Time", hit: "Ouch" };

/** Score, streak and time: nothing about the player's body or the camera. */
export class Hud {
  #words = WORDS;
  #scoreLabel = element("small", { dir: "auto" });
  #clockLabel = element("small", { dir: "auto" });
  #score = element("strong", { id: "score" });
  #streak = element("b");
  #streakLeft = box("streak-left");
  #clock = element("strong", { id: "clock" });
  #points = box("points");
  #flash = box("flash");
  root = box(
    "hud",
    this.#flash,
    box("dial", this.#scoreLabel, this.#score, this.#streak, this.#streakLeft),
    box("dial", this.#clockLabel, this.#clock),
    this.#points,
  );

  /** @param {Record<string, string>} [words] a study's own */
  label(words) {
    this.#words = { ...WORDS, ...words };
    setText(this.#scoreLabel, this.#words.score);
    setText(this.#clockLabel, this.#words.time);
  }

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
    setText(this.#points, hit ? (points ? `−${-points}` : this.#words.hit) : `+${points}`);
    this.#points.classList.toggle("hurry", hit);
    this.#points.animate({ opacity: [1, 1, 0], translate: ["0 0", "0 -3rem"] }, 700);
    if (hit) this.flash();
  }

  flash() {
    this.#flash.animate({ opacity: [1, 0] }, 600);
  }
}
