// affectd's engine inside a web game. affect_engine.h describes each call.

import binary from "./binary.js";

const DIRECTIONS = /** @type {const} */ (["unknown", "rises", "falls"]);
const SIGNALS = /** @type {const} */ (["bvp", "sc", "emg_smile", "emg_frown", "rr", "hr"]);
const STATES = /** @type {const} */ (["warming", "adapting", "holding", "fixed", "offline"]);
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
const WASI_NOT_SUPPORTED = 58;

/** @typedef {ArrayBuffer | ArrayBufferView} Bytes */
/** @typedef {number | boolean | string | Uint8Array} Argument */

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** The engine refused a call, and is as it was before. */
export class EngineError extends Error {
  name = "EngineError";
}

/** @param {string} word @param {readonly string[]} words */
function indexOf(word, words) {
  if (!words.includes(word)) throw new EngineError(`'${word}' is none of ${words.join(", ")}`);
  return words.indexOf(word);
}

/** @param {string | Bytes} data */
function bytesOf(data) {
  if (typeof data === "string") return encoder.encode(data);
  const view = ArrayBuffer.isView(data) ? data : new Uint8Array(data);
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/**
 * Follows one player. Setting up throws an EngineError. What a game calls each frame returns false
 * instead, and `error` says why, so that a sensor's bad packet cannot end the game.
 */
export class AffectEngine {
  #functions;
  #memory;
  #handle;

  /** Each has a memory of its own, which is collected with it. */
  static async create() {
    compiled ??= WebAssembly.compile(Uint8Array.from(atob(binary), (byte) => byte.charCodeAt(0)));
    // The C library's printing refers to files, though the engine never opens one.
    const system = new Proxy({}, { get: () => () => WASI_NOT_SUPPORTED });
    const imports = { wasi_snapshot_preview1: system };
    return new AffectEngine(await WebAssembly.instantiate(await compiled, imports));
  }

  /** @private @param {WebAssembly.Instance} instance */
  constructor({ exports }) {
    this.#functions = /** @type {Record<string, (...values: number[]) => number>} */ (exports);
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.#functions._initialize();
    this.#handle = this.#functions.affect_engine_create();
    if (!this.#handle) throw new EngineError("out of memory");
  }

  /** Text is passed as a C string, and bytes as their address and count.
   * @param {string} name @param {Argument[]} given */
  #call(name, ...given) {
    /** @type {number[]} */
    const copies = [];
    const values = given.flatMap((each) => {
      if (typeof each === "number" || typeof each === "boolean") return Number(each);
      const bytes = typeof each === "string" ? encoder.encode(`${each}\0`) : each;
      // Without memory the address is null, which the engine refuses.
      const address = this.#functions.malloc(bytes.length + 1) >>> 0;
      if (address) new Uint8Array(this.#memory.buffer).set(bytes, address);
      copies.push(address);
      return typeof each === "string" ? address : [address, bytes.length];
    });
    const result = this.#functions[`affect_engine_${name}`](this.#handle, ...values);
    for (const address of copies) this.#functions.free(address);
    return result;
  }

  /** @param {string} name @param {Argument[]} given */
  #require(name, ...given) {
    if (this.#call(name, ...given)) throw new EngineError(this.error);
  }

  /** @param {string} name @param {Argument[]} given */
  #number(name, ...given) {
    const value = this.#call(name, ...given);
    return Number.isNaN(value) ? null : value;
  }

  /** @param {string} name @param {Argument[]} given */
  #known(name, ...given) {
    const value = this.#number(name, ...given);
    if (value === null) throw new EngineError(this.error);
    return value;
  }

  /** @param {string} name */
  #text(name) {
    const address = this.#call(name) >>> 0;
    const bytes = new Uint8Array(this.#memory.buffer, address);
    return decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  /** Adds a control. `tension` is what moving it from low to high does to the player.
   * @param {string} name @param {number} low @param {number} high
   * @param {(typeof DIRECTIONS)[number]} tension */
  declare(name, low, high, tension = "unknown") {
    this.#require("declare", String(name), Number(low), Number(high), indexOf(tension, DIRECTIONS));
  }

  /** @param {string} key @param {number} value */
  set(key, value) {
    this.#require("set", String(key), Number(value));
  }

  /** @param {string} goal */
  goal(goal) {
    this.#require("goal", String(goal));
  }

  /** @param {string | Bytes} json */
  loadModel(json) {
    this.#require("load_model", bytesOf(json));
  }

  learn(learn = true) {
    this.#require("learn", Boolean(learn));
  }

  hold(hold = true) {
    this.#require("hold", Boolean(hold));
  }

  /** A Bluetooth Heart Rate Measurement that has just arrived. @param {Bytes} packet */
  pushPacket(packet) {
    return !this.#call("push_packet", bytesOf(packet));
  }

  /** @param {(typeof SIGNALS)[number]} signal @param {number} time @param {number} value */
  push(signal, time, value) {
    return !this.#call("push", indexOf(signal, SIGNALS), Number(time ?? NaN), Number(value ?? NaN));
  }

  /** @param {string} name @param {number} value */
  input(name, value) {
    return !this.#call("input", String(name), Number(value ?? NaN));
  }

  /** Once a frame, with the real time since the last. @param {number} seconds */
  update(seconds) {
    return !this.#call("update", Number(seconds));
  }

  /** @param {string} name */
  control(name) {
    return this.#known("control", String(name));
  }

  /** @param {string} name */
  eased(name) {
    return this.#known("eased", String(name));
  }

  /** @param {string} state */
  estimate(state) {
    return this.#number("estimate", String(state));
  }

  get time() {
    return this.#known("time");
  }

  /** From 0 to 1, with the controls' expected effect. Null without a sound signal. */
  get tension() {
    return this.#number("tension");
  }

  get bodyTension() {
    return this.#number("body_tension");
  }

  get heartRate() {
    return this.#number("heart_rate");
  }

  get state() {
    return STATES[this.#call("state")];
  }

  get reason() {
    return this.#text("reason");
  }

  get error() {
    return this.#text("error");
  }

  /** The player's learned effects, as JSON. */
  save() {
    return this.#text("save");
  }

  /** @param {string | Bytes} json */
  restore(json) {
    this.#require("restore", bytesOf(json));
  }

  record(record = true) {
    this.#require("record", Boolean(record));
  }

  /** The CSV text recorded since the last call. */
  takeRecording() {
    return this.#text("take_recording");
  }
}
