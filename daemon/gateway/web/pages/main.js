import { address, box, byId, element, messageOf, query, setText } from "./shared/dom.js";
import { Requests } from "./shared/requests.js";

const token = query.get("token");

/** @param {string} station @param {boolean} simulated */
function stationRow(station, simulated) {
  /** @param {string} path @param {string} text */
  const link = (path, text) =>
    element("a", { href: address(path, { station, token }), className: "button" }, text);
  return box(
    "row panel",
    element("h3", { className: "grow" }, simulated ? `${station} (simulated)` : station),
    link("/game/", "Play Maze-Ball"),
    link("/questions/", "Questions only"),
  );
}

try {
  /** @type {{stations: string[], simulated: string[]}} */
  const { stations, simulated } = await new Requests("game", token).deliver("stations");
  const rows = stations.map((name) => stationRow(name, simulated.includes(name)));
  byId("stations").replaceChildren(...rows);
} catch (error) {
  setText(byId("stations"), `${messageOf(error)}. This page takes it as ?token= in its address.`);
}
