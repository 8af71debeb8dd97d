import { byId, query } from "../shared/dom.js";
import { Requests } from "../shared/requests.js";
import { chooseStation } from "../shared/station.js";
import { Steps } from "../shared/steps.js";
import { DaemonHost } from "./daemon-host.js";
import { FreePlay } from "./free-play.js";
import { INSTRUCTIONS, Stage } from "./stage.js";

const HIDDEN = "the game's page was hidden";

const requests = new Requests("game", query.get("token"));
const station = await chooseStation(requests);
const host = new DaemonHost(requests, station.name);
export const stage = new Stage(byId("stage"), host);
const freePlay = new FreePlay(stage, host);

/** A study's game has no pause: one that the participant could not see, or saw through another
 * camera than its own, is played again.
 * @param {import("../shared/steps.js").Step} step */
async function play({ seconds, settings, words }) {
  if (document.hidden) return { spoiled: HIDDEN };
  let spoiled = "";
  /** @param {string} reason */
  const spoil = (reason) => () => {
    spoiled = reason;
    stage.abandon();
  };
  const onHide = spoil(HIDDEN);
  document.addEventListener("visibilitychange", onHide);
  stage.onCameraLost = spoil("the game's page lost the camera");
  const result = await stage.play({
    seconds,
    words,
    lowWalls: settings?.walls === "low",
    maze: Number(settings?.maze) || 1,
    sound: settings?.sound === true,
  });
  document.removeEventListener("visibilitychange", onHide);
  stage.onCameraLost = () => {};
  return spoiled ? { spoiled } : result && { data: result };
}

new Steps(stage.card, requests, {
  play,
  instructions: INSTRUCTIONS,
  abandon() {
    freePlay.abandon("a study began");
    stage.abandon();
  },
  showOwnMenu: () => freePlay.showMenu(),
}).follow();
