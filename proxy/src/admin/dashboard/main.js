// Keeps each panel fresh on a loop of its own, so that one slow call holds up no other.

import { explain, hasKey, Problem, setKey } from "./api.js";
import { refreshHere, refreshPeer } from "./cluster.js";
import { refreshConflicts } from "./conflicts.js";
import { find, note, show } from "./dom.js";
import { refreshDoubts } from "./doubts.js";
import { block, refreshInsights } from "./insights.js";
import { refreshItems } from "./items.js";
import { refreshReview, showReviewStale } from "./review.js";
import { refreshLanes, refreshTraffic } from "./traffic.js";
import { showOutOfDate } from "./warnings.js";

const keyDialog = find("#key-dialog", HTMLDialogElement);
const changeKey = find("#change-key", HTMLButtonElement);
/** Ends the pause of every loop. @type {Set<() => void>} */
const sleepers = new Set();
const refreshNow = () => {
  for (const wake of sleepers) wake();
};
/** Counts the keys entered, so that a late refusal of an old one is not held against the new. */
let keysEntered = 0;

/** @param {string} reason */
function askForKey(reason) {
  if (keyDialog.open) return;
  show("#key-reason", reason);
  keyDialog.showModal();
}

/** @param {number} seconds @param {() => Promise<void>} refresh @param {(why: string) => void} onFailure */
async function keepFresh(seconds, refresh, onFailure) {
  for (;;) {
    const key = keysEntered;
    try {
      if (!document.hidden && !keyDialog.open) await refresh();
    } catch (error) {
      const status = error instanceof Problem ? error.status : 0;
      if (status !== 401 && status !== 403) onFailure(explain(error));
      else if (key !== keysEntered) continue;
      else if (status === 401 && !hasKey()) askForKey("It is kept in this tab, until you close it.");
      else askForKey(status === 401 ? "That key was not accepted." : `Refused: ${explain(error)}.`);
    }
    await new Promise((resolve) => {
      const wake = () => resolve(sleepers.delete(wake));
      sleepers.add(wake);
      setTimeout(wake, seconds * 1000);
    });
  }
}

/** @param {string[]} cards @returns {(why: string) => void} */
const sayIn =
  (...cards) =>
  (why) => {
    for (const card of cards) show(`${card} > div`, note(`Not available: ${why}.`));
  };

find("#key-dialog form", HTMLFormElement).addEventListener("submit", () => {
  const input = find("#key", HTMLInputElement);
  setKey(input.value.trim());
  input.value = "";
  keysEntered += 1;
  changeKey.hidden = false;
});
keyDialog.addEventListener("close", refreshNow);
changeKey.hidden = !hasKey();
changeKey.addEventListener("click", () => askForKey("It replaces the key that this tab holds."));

find("#sources form", HTMLFormElement).addEventListener("submit", async (event) => {
  event.preventDefault();
  const input = find("#sources input", HTMLInputElement);
  if (await block(input.value)) input.value = "";
});
addEventListener("changed", (event) => {
  const failure = /** @type {CustomEvent<?string>} */ (event).detail;
  find("#notice", HTMLElement).hidden = failure === null;
  show("#notice span", failure ?? "");
  refreshNow();
});
find("#notice button", HTMLButtonElement).addEventListener("click", () => {
  find("#notice", HTMLElement).hidden = true;
});
for (const select of document.querySelectorAll("h2 select")) select.addEventListener("change", refreshNow);
document.addEventListener("visibilitychange", refreshNow);

keepFresh(1, refreshHere, showOutOfDate);
keepFresh(1, refreshPeer, (why) => show("#peer", note(why)));
keepFresh(1, refreshTraffic, sayIn("#throughput", "#latency", "#cache"));
keepFresh(1, refreshLanes, sayIn("#lanes"));
keepFresh(2, refreshInsights, sayIn("#busiest", "#throttled", "#sources"));
keepFresh(2, refreshItems, sayIn("#items"));
keepFresh(2, refreshDoubts, sayIn("#doubts"));
keepFresh(2, refreshConflicts, sayIn("#conflicts"));
keepFresh(2, refreshReview, showReviewStale);
