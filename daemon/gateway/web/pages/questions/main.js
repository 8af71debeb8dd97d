import { byId, query } from "../shared/dom.js";
import { Requests } from "../shared/requests.js";
import { chooseStation } from "../shared/station.js";
import { Steps } from "../shared/steps.js";

const requests = new Requests("game", query.get("token"));
await chooseStation(requests);
new Steps(byId("card"), requests).follow();
