import { box, button, element, labelled, query } from "../shared/dom.js";
import { forControl } from "./keys.js";
import { GAME_S, INSTRUCTIONS } from "./stage.js";
import { VARIANTS } from "./variants.js";

const MOST_SECONDS = 3600;

/** @param {string} name @param {number} usual @param {number} most */
function numberInAddress(name, usual, most) {
  const value = Number(query.get(name));
  return value >= 1 && value <= most ? value : usual;
}

/** Maze-Ball outside a study: a menu, a pause key, and one trial per game. */
export class FreePlay {
  /** Called when a game has run to its end. */
  onEnd = (/** @type {import("./stage.js").Result} */ result) => this.showMenu(result);
  #variant = element("select", { id: "variant" });
  #sound = element("input", { type: "checkbox", checked: true });
  /** The round that this class began. @type {import("./stage.js").Round | null} */
  #round = null;
  #best = 0;
  #stage;
  #requests;

  /**
   * @param {import("./stage.js").Stage} stage
   * @param {import("../shared/requests.js").Requests} requests
   */
  constructor(stage, requests) {
    this.#stage = stage;
    this.#requests = requests;
    for (const { label, name } of VARIANTS)
      this.#variant.add(new Option(label, name, false, name === query.get("variant")));
    addEventListener("keydown", (event) => {
      if (["Escape", "KeyP"].includes(event.code) && !event.repeat && !forControl(event))
        this.#pause(!stage.paused);
    });
    addEventListener("pagehide", () => this.#giveUp("the page was closed"));
    document.addEventListener("visibilitychange", () => {
      if (document.hidden || stage.automatic) this.#pause(document.hidden);
    });
  }

  /** @param {import("./stage.js").Result} [result] */
  showMenu(result) {
    const start = button(result ? "Play again" : "Play", () => this.play(), "primary");
    const words = result
      ? `Tokens: ${result.tokens}. Hits: ${result.hits}. Best score: ${this.#best}.`
      : `${INSTRUCTIONS} P pauses.`;
    this.#show(
      result ? `${result.score} points` : "Maze-Ball",
      element("p", {}, words),
      start,
      box("row", labelled("Camera", this.#variant), labelled("Sound", this.#sound)),
    );
    start.focus();
  }

  async play() {
    this.abandon("another game began");
    const { name, camera, lowWalls } = VARIANTS[this.#variant.selectedIndex];
    const seconds = numberInAddress("seconds", GAME_S, MOST_SECONDS);
    const maze = Math.floor(numberInAddress("maze", 1, 2 ** 31));
    this.#round = { seconds, maze, camera, lowWalls, sound: this.#sound.checked };
    if (camera) this.#requests.notify("fixed", { camera });
    this.#requests.notify("trial_start", { condition: name });
    const result = await this.#stage.play(this.#round);
    if (!result) return;
    this.#end({ data: { ...result, automatic: this.#stage.automatic || undefined } });
    if (!this.#stage.automatic) this.#best = Math.max(this.#best, result.score);
    this.onEnd(result);
  }

  /** @param {string} reason */
  abandon(reason) {
    if (!this.#round) return;
    this.#pause(false);
    this.#stage.abandon();
    this.#end({ spoiled: reason });
  }

  /** @param {string} reason */
  #giveUp(reason) {
    if (!this.#round) return;
    this.abandon(reason);
    this.showMenu();
  }

  /** @param {import("../shared/requests.js").Fields} fields */
  #end(fields) {
    // A restart, an operator or a study may have ended both already, which is no news to the player.
    this.#requests.deliver("trial_end", fields).catch(() => {});
    if (this.#round?.camera) this.#requests.deliver("fixed", { camera: null }).catch(() => {});
    this.#round = null;
  }

  /** @param {boolean} paused */
  #pause(paused) {
    if (!this.#round || paused === this.#stage.paused) return;
    this.#stage.pause(paused);
    this.#requests.notify("hold", { hold: paused, pause: true });
    if (!paused) return;
    const resume = button("Carry on", () => this.#pause(false), "primary");
    const quit = button("Give up", () => this.#giveUp("the player gave up"));
    this.#show("Paused", box("row", resume, quit));
    resume.focus();
  }

  /** @param {string} title @param {HTMLElement[]} parts */
  #show(title, ...parts) {
    this.#stage.card.replaceChildren(element("h1", {}, title), ...parts);
    this.#stage.card.hidden = false;
  }
}
