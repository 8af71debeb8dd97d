// A Bluetooth heart-rate sensor, read by Web Bluetooth. Nothing here knows of the daemon.

import { now, sleep } from "./clock.js";
import { messageOf } from "./dom.js";

const RETRY_S = 1;
/** Connecting to a sensor that is out of reach can hang for good. */
const CONNECT_S = 15;
/** Sensors send about once a second, and some links die without a word. */
const SILENCE_S = 10;
const BATTERY_EVERY_S = 300;

/** Why this browser cannot pair a sensor, or "" if it can. */
export async function bluetoothTrouble() {
  if (!isSecureContext)
    return "Browsers offer Bluetooth only to pages from localhost or HTTPS, and this is neither.";
  if (!navigator.bluetooth)
    return (
      "This browser has no Web Bluetooth. Use Chrome or Edge on Windows or macOS, or Chrome on " +
      "Android. On Linux, first switch on chrome://flags/#enable-experimental-web-platform-features."
    );
  const available = await navigator.bluetooth.getAvailability().catch(() => false);
  return available ? "" : "This computer has no Bluetooth adapter that the browser may use.";
}

/** What to tell someone whose `pair` was rejected. @param {unknown} error */
export function pairingTrouble(error) {
  const cancelled = error instanceof DOMException && error.name === "NotFoundError";
  return cancelled
    ? "No sensor was chosen. If yours was not listed, check that it is worn and Bluetooth is on."
    : `The browser refused: ${messageOf(error)}`;
}

/** Beats a minute, for display, or 0 without contact. @param {Uint8Array} packet */
export function rateIn([flags = 0, low = 0, high = 0]) {
  const offSkin = (flags & 0b110) === 0b100;
  return offSkin ? 0 : low + (flags & 1 ? high << 8 : 0);
}

/** Once paired, it reconnects by itself until `stop`. */
export class Strap {
  /** @type {"unpaired" | "connecting" | "connected" | "reconnecting"} */
  state = "unpaired";
  /** From 0 to 100, where the sensor tells. @type {number | undefined} */
  battery;
  onState = () => {};
  /** Gets each Heart Rate Measurement value, undecoded, and when it came by `now`. */
  onPacket = (/** @type {Uint8Array} */ _packet, /** @type {number} */ _time) => {};
  /** @type {BluetoothDevice | undefined} */
  #device;
  /** Counts calls of `stop`, each of which calls off what is under way. */
  #stops = 0;
  #heardAt = 0;

  get name() {
    return this.#device?.name || "the sensor";
  }

  /** Call from a click. Opens the browser's list of sensors, and rejects if none is chosen. */
  async pair() {
    const device = await /** @type {Bluetooth} */ (navigator.bluetooth).requestDevice({
      filters: [{ services: ["heart_rate"] }],
      optionalServices: ["battery_service"],
    });
    this.stop();
    this.#device = device;
    this.#keepConnected(device.gatt);
  }

  stop() {
    this.#stops++;
    this.#device?.gatt.disconnect();
    this.#device = this.battery = undefined;
    this.#enter("unpaired");
  }

  /** @param {Strap["state"]} state */
  #enter(state) {
    this.state = state;
    this.onState();
  }

  /** @param {BluetoothServer} server */
  async #keepConnected(server) {
    const stops = this.#stops;
    const wanted = () => stops === this.#stops;
    this.#enter("connecting");
    while (wanted()) {
      const subscribed = this.#subscribe(server).catch(() => false);
      if ((await Promise.race([subscribed, sleep(CONNECT_S)])) && wanted()) {
        this.#enter("connected");
        await this.#watch(server, wanted);
        if (wanted()) this.#enter("reconnecting");
      }
      // The same sensor may have been paired again meanwhile.
      if (wanted() || this.#device?.gatt !== server) server.disconnect();
      await sleep(RETRY_S);
    }
  }

  /** @param {BluetoothServer} server */
  async #subscribe(server) {
    await server.connect();
    const service = await server.getPrimaryService("heart_rate");
    const measurement = await service.getCharacteristic("heart_rate_measurement");
    // Not a listener: a browser may hand out the same object again, and each packet counts once.
    measurement.oncharacteristicvaluechanged = () => {
      if (this.#device?.gatt !== server) return;
      const { buffer, byteOffset, byteLength } = measurement.value;
      this.#heardAt = now();
      this.onPacket(new Uint8Array(buffer, byteOffset, byteLength), this.#heardAt);
    };
    await measurement.startNotifications();
    this.#heardAt = now();
    return true;
  }

  /** Returns once the link is lost. @param {BluetoothServer} server @param {() => boolean} wanted */
  async #watch(server, wanted) {
    let batteryAt = -Infinity;
    while (wanted() && server.connected && now() - this.#heardAt < SILENCE_S) {
      if (now() - batteryAt > BATTERY_EVERY_S) {
        batteryAt = now();
        this.#readBattery(server).catch(() => {});
      }
      await sleep(RETRY_S / 4);
    }
  }

  /** @param {BluetoothServer} server */
  async #readBattery(server) {
    const service = await server.getPrimaryService("battery_service");
    const level = await (await service.getCharacteristic("battery_level")).readValue();
    this.battery = Math.min(level.getUint8(0), 100);
  }
}
