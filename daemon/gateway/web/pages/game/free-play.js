import { box, button, element, labelled, query } from "../shared/dom.js";
import { HOME, withSmoothing } from "./follow.js";
import { forControl } from "./keys.js";
import { GAME_S, INSTRUCTIONS } from "./stage.js";
import { VARIANTS } from "./variants.js";

const MOST_SECONDS = 3600;
const MOST_MAZE = 2 ** 31;

/** NaN for a bad one. @param {string} name @param {number} usual @param {number} most */
function numberInAddress(name, usual, most) {
  const value = Number(query.get(name) ?? usual);
  return value >= 1 && value <= most ? value : NaN;
}

const VARIANT = query.get("variant")?.trim().toLowerCase() ?? VARIANTS[0].name;
const SECONDS = numberInAddress("seconds", GAME_S, MOST_SECONDS);
const MAZE = Math.floor(numberInAddress("maze", 1, MOST_MAZE));

/** Another game than the address asks for would be stored as if it had been meant. */
function mistakeInAddress() {
  if (!VARIANTS.some(({ name }) => name === VARIANT))
    return `There is no variant "${VARIANT}". Use adaptive, or 1 to ${VARIANTS.length - 1}.`;
  if (!SECONDS) return `"seconds" must be a number from 1 to ${MOST_SECONDS}.`;
  return MAZE ? "" : `"maze" must be a number from 1 to ${MOST_MAZE}.`;
}

/** Maze-Ball outside a study: a menu, a pause key, and one trial per game. */
export class FreePlay {
  #variant = element("select", { id: "variant" });
  #sound = element("input", { type: "checkbox", checked: true });
  /** The round that this class began. @type {import("./stage.js").Round | null} */
  #round = null;
  #best = 0;
  /** Counts calls of `abandon`, which also call off a game that is still being prepared. */
  #abandoned = 0;
  #stage;
  #host;
  #requests;

  /**
   * @param {import("./stage.js").Stage} stage
   * @param {import("./daemon-host.js").DaemonHost} host
   */
  constructor(stage, host) {
    this.#stage = stage;
    this.#host = host;
    this.#requests = host.requests;
    for (const { label, name } of VARIANTS)
      this.#variant.add(new Option(label, name, false, name === VARIANT));
    addEventListener("keydown", (event) => {
      const pauses =
        event.code === "Escape" || event.key.toLowerCase() === "p" || event.code === "KeyP";
      if (pauses && !event.repeat && !forControl(event)) this.#pause(!stage.paused);
    });
    addEventListener("pagehide", () => this.#giveUp("the page was closed"));
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#pause(true);
    });
  }

  /** @param {import("./stage.js").Result} [result] */
  showMenu(result) {
    const mistake = mistakeInAddress();
    if (mistake)
      return this.#show("Check this page's address", element("p", { role: "alert" }, mistake));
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
    if (mistakeInAddress()) return this.showMenu();
    const { name, camera, lowWalls } = VARIANTS[this.#variant.selectedIndex];
    const abandoned = this.#abandoned;
    if (camera) this.#requests.notify("fixed", { camera });
    else await this.#adaptFromHome();
    if (abandoned !== this.#abandoned) return;
    this.#round = { seconds: SECONDS, maze: MAZE, camera, lowWalls, sound: this.#sound.checked };
    this.#requests.deliver("trial_start", { condition: name }).catch((refusal) => {
      if (refusal.code !== "not_recording" && abandoned === this.#abandoned) this.#callOff(refusal);
    });
    const result = await this.#stage.play(this.#round);
    if (!result) return;
    this.#end({ data: result });
    this.#best = Math.max(this.#best, result.score);
    this.showMenu(result);
  }

  /** Whatever the last game left behind, every adaptive game starts alike. */
  async #adaptFromHome() {
    const requests = this.#requests;
    try {
      /** @type {{ranges: Record<string, {home: number}>}} */
      const { ranges } = await requests.ask("ranges");
      const camera = Object.fromEntries(
        Object.entries(ranges).map(([name, { home }]) => [name, home]),
      );
      await Promise.all([
        requests.ask("fixed", { camera }),
        requests.ask("fixed", { camera: null }),
      ]);
      this.#host.expect(withSmoothing({ ...HOME, ...camera }));
    } catch {
      requests.notify("fixed", { camera: null });
    }
  }

  /** @param {string} reason */
  abandon(reason) {
    this.#abandoned++;
    if (!this.#round) return;
    this.#pause(false);
    this.#stage.abandon();
    this.#end({ spoiled: reason });
  }

  /** The station is another game's, so there is no trial to end. @param {Error} refusal */
  #callOff(refusal) {
    this.#round = null;
    this.#stage.abandon();
    const again = button("Try again", () => this.play(), "primary");
    this.#show("This game cannot start", element("p", { role: "alert" }, refusal.message), again);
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
