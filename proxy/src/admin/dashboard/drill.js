// Running a drill, once it has been confirmed.

import { call, explain } from "./api.js";
import { badge, enable, find, html, note, show, table } from "./dom.js";
import { count, duration } from "./format.js";

/** @typedef {{passed: boolean, steps: {name: string, seconds: number, lost: number, error?: string}[]}} Drill */

const opener = find("#drill", HTMLButtonElement);
const dialog = find("#drill-dialog", HTMLDialogElement);
let isDrilling = false;

/** @param {import("./status.js").Status["link"]["state"]} link */
export function offerDrill(link) {
  opener.hidden = link === "none";
  enable(opener, !isDrilling && link === "up");
}

/** @param {import("./dom.js").Tone} tone @param {string} state @param {Node} content */
const report = (tone, state, content) =>
  show("#drill-report", html("div", { class: "card" }, html("h2", {}, "Drill", badge(tone, state)), content));

async function run() {
  isDrilling = true;
  enable(opener, false);
  report("info", "running", note("Cutting the link, healing it, failing over and back."));
  try {
    const { passed, steps } = /** @type {Drill} */ (await (await call("POST", "v1/admin/drill", {}, null)).json());
    const rows = steps.map(({ name, error, seconds, lost }) => [
      error ? `${name}: ${error}` : name,
      duration(seconds),
      count(lost),
    ]);
    report(
      passed ? "good" : "bad",
      passed ? "passed" : "failed",
      table(["Step", "Took", "Writes lost"], rows, "No step ran."),
    );
  } catch (error) {
    report("bad", "did not finish", note(explain(error)));
  }
  isDrilling = false;
}

opener.addEventListener("click", () => {
  if (opener.ariaDisabled) return;
  dialog.returnValue = "";
  dialog.showModal();
});
dialog.addEventListener("close", () => dialog.returnValue === "run" && run());
