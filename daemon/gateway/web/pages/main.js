import { address, box, byId, element, messageOf, query, setText } from "./shared/dom.js";
import { Requests } from "./shared/requests.js";

const token = query.get("token");

/** @param {string} station @param {import("./shared/station.js").Stations} kinds */
function stationRow(station, { simulated, client_fed }) {
  /** @param {string} path @param {string} text */
  const link = (path, text) =>
    element("a", { href: address(path, { station, token }), className: "button" }, text);
  return box(
    "row panel",
    element(
      "h3",
      { className: "grow" },
      simulated.includes(station) ? `${station} (simulated)` : station,
    ),
    ...(client_fed.includes(station) ? [link("/strap/", "Connect a strap")] : []),
    link("/game/", "Play Maze-Ball"),
    link("/questions/", "Questions only"),
  );
}

try {
  /** @type {import("./shared/station.js").Stations} */
  const reply = await new Requests("game", token).deliver("stations");
  const rows = reply.stations.map((name) => stationRow(name, reply));
  byId("stations").replaceChildren(...rows);
} catch (error) {
  setText(byId("stations"), `${messageOf(error)}. This page takes it as ?token= in its address.`);
}
