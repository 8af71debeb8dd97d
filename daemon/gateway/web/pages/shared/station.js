import { sleep } from "./clock.js";
import { messageOf, notice, query } from "./dom.js";

/** @typedef {{stations: string[], simulated: string[], client_fed: string[]}} Stations */

/**
 * Points the requests at the page's station: that of `?station=`, or the only one.
 * Until there is one, a notice says why not.
 * @param {import("./requests.js").Requests} requests
 */
export async function chooseStation(requests, preferSimulated = false) {
  requests.onRefusal = (refusal) => notice(refusal.message);
  for (; ; await sleep(1)) {
    try {
      /** @type {Stations} */
      const { stations, simulated, client_fed } = await requests.deliver("stations");
      const obvious = stations.length === 1 ? stations[0] : preferSimulated && simulated[0];
      const name = query.get("station") ?? obvious;
      if (name && stations.includes(name)) {
        requests.common.station = name;
        notice("");
        return {
          name,
          simulated: simulated.includes(name),
          fedByClient: client_fed.includes(name),
        };
      }
      notice(`Set ?station= in this page's address to one of: ${stations.join(", ")}.`);
    } catch (error) {
      notice(`${messageOf(error)}. This page takes it as ?token= in its address.`);
    }
  }
}
