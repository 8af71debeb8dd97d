// Feeds a strap's packets to a station whose driver is `client`.

import { address, byId, ignoreRepeats, messageOf, query, setText } from "../shared/dom.js";
import { Refusal, Requests } from "../shared/requests.js";
import { chooseStation } from "../shared/station.js";
import { bluetoothTrouble, pairingTrouble, rateIn, Strap } from "../shared/strap.js";

const token = query.get("token");
const requests = new Requests("game", token);
const station = await chooseStation(requests);
const strap = new Strap();
const [pair, stop] = /** @type {HTMLButtonElement[]} */ ([byId("pair"), byId("stop")]);

/** @type {Record<string, string | undefined>} */
const REFUSALS = {
  unreachable: "affectd cannot be reached, so these beats are lost. This page keeps trying.",
  conflict: `Another page or game is feeding ${station.name}. Close it, and this one takes over.`,
};

/** @param {string} text */
const complain = (text) => setText(byId("trouble"), text);

function showState() {
  const texts = {
    unpaired: `No sensor is connected to station ${station.name}.`,
    connecting: `Connecting to ${strap.name}…`,
    connected: `Connected to ${strap.name}.`,
    reconnecting: `Lost ${strap.name}. It reconnects by itself when it is worn and in range.`,
  };
  setText(byId("state"), texts[strap.state]);
  setText(byId("rate"), "");
  byId("state").dataset.state = strap.state;
  stop.disabled = strap.state === "unpaired";
}

/** A packet that cannot be delivered now is dropped: late beats would steer nothing.
 * @param {Uint8Array} packet @param {number} time */
async function feed(packet, time) {
  const [rate, { battery }] = [rateIn(packet), strap];
  setText(byId("rate"), rate ? `${rate} bpm` : "No contact");
  const hex = Array.from(packet, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const sensor = query.get("sensor") ?? undefined;
  try {
    await requests.ask("samples", { time: [time], packet: [hex], battery, sensor });
    if (strap.state !== "connected") return;
    const charge = battery === undefined ? "" : ` Its battery is at ${battery}%.`;
    setText(byId("state"), `Station ${station.name} is receiving from ${strap.name}.${charge}`);
    byId("state").dataset.state = "feeding";
    complain(rate ? "" : "Moisten the strap's electrodes, and tighten it.");
  } catch (error) {
    showState();
    complain((error instanceof Refusal && REFUSALS[error.code]) || `${messageOf(error)}.`);
  }
}

/** @param {unknown} error */
const explainPairing = (error) => complain(pairingTrouble(error));

ignoreRepeats();
requests.common.client = requests.client;
strap.onState = showState;
strap.onPacket = feed;
pair.onclick = () => strap.pair().then(() => complain(""), explainPairing);
stop.onclick = () => {
  strap.stop();
  complain("");
};
addEventListener("beforeunload", (event) => strap.state !== "unpaired" && event.preventDefault());
const href = address("/game/", { station: station.name, token });
Object.assign(byId("game"), { href, hidden: false });
showState();

const trouble = station.fedByClient
  ? await bluetoothTrouble()
  : `Station ${station.name} has a sensor of its own. To use this page, give it “driver = client” in affectd's config.`;
complain(trouble);
pair.disabled = Boolean(trouble);
