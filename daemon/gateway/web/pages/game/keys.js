/** @typedef {["x" | "z", number]} Direction */

/** @type {Record<string, Direction | undefined>} */
const DIRECTIONS = {
  ArrowLeft: ["x", -1],
  ArrowRight: ["x", 1],
  ArrowUp: ["z", -1],
  ArrowDown: ["z", 1],
  KeyA: ["x", -1],
  KeyD: ["x", 1],
  KeyW: ["z", -1],
  KeyS: ["z", 1],
};
/** For those who go by the letters: WASD, and AZERTY's ZQSD. @type {Record<string, string | undefined>} */
const LETTERS = { w: "KeyW", z: "KeyW", a: "KeyA", q: "KeyA", s: "KeyS", d: "KeyD" };

/** By the key's place on any layout, or else by its letter. @param {KeyboardEvent} event */
const directionOf = ({ code, key }) =>
  DIRECTIONS[code] ?? DIRECTIONS[LETTERS[key.toLowerCase()] ?? ""];

/** What this keyboard prints on the four letter keys, where the browser tells. */
export async function letterKeys() {
  /** @type {Navigator & {keyboard?: {getLayoutMap(): Promise<Map<string, string>>}}} */
  const { keyboard } = navigator;
  const layout = await keyboard?.getLayoutMap().catch(() => undefined);
  const letters = [..."WASD"].map((letter) => layout?.get(`Key${letter}`) ?? letter);
  return letters.join(" ").toUpperCase();
}

/** Whether a key press belongs to a slider, list or text field. @param {KeyboardEvent} event */
export const forControl = (event) =>
  event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;

/** The arrow keys, or WASD when the sensor is on the right hand. */
export class Keys {
  onPress = () => {};
  /** By key, in the order pressed. @type {Map<string, Direction>} */
  #held = new Map();
  /** Presses since the last frame, so that a tap between two frames counts. @type {Set<Direction>} */
  #tapped = new Set();

  constructor() {
    addEventListener("keydown", (event) => {
      const chord = event.ctrlKey || event.altKey || event.metaKey;
      const direction = directionOf(event);
      if (!direction || chord || forControl(event)) return;
      event.preventDefault();
      this.#held.set(event.code, direction);
      this.#tapped.add(direction);
      if (!event.repeat) this.onPress();
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
  }

  /** Call once a frame. Of two opposite keys, the later wins. */
  read() {
    const push = { x: 0, z: 0 };
    for (const [axis, sign] of [...this.#tapped, ...this.#held.values()]) push[axis] = sign;
    this.#tapped.clear();
    return push;
  }
}
