/** @type {Record<string, ["x" | "z", number] | undefined>} */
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

/** Whether a key press belongs to a slider, list or text field. @param {KeyboardEvent} event */
export const forControl = (event) =>
  event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;

/** The arrow keys, or WASD when the sensor is on the right hand. */
export class Keys {
  onPress = () => {};
  /** In the order pressed. @type {Set<string>} */
  #held = new Set();
  /** Presses since the last frame, so that a tap between two frames counts. @type {Set<string>} */
  #tapped = new Set();

  constructor() {
    addEventListener("keydown", (event) => {
      const chord = event.ctrlKey || event.altKey || event.metaKey;
      if (!DIRECTIONS[event.code] || chord || forControl(event)) return;
      event.preventDefault();
      this.#held.add(event.code);
      this.#tapped.add(event.code);
      if (!event.repeat) this.onPress();
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
  }

  /** Call once a frame. Of two opposite keys, the later wins. */
  read() {
    const push = { x: 0, z: 0 };
    for (const code of [...this.#tapped, ...this.#held]) {
      const direction = DIRECTIONS[code];
      if (direction) push[direction[0]] = direction[1];
    }
    this.#tapped.clear();
    return push;
  }
}
