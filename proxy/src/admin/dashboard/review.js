// The dialog in which an operator reads one conflict or request in doubt, and decides.
//
// Nothing is chosen for them, and nothing changes until they confirm. Other operators and workers may
// be at the same case, so it is read again while it is open, and once more just before the change.

import { explain, Problem } from "./api.js";
import { enable, find, html, note, show } from "./dom.js";
import { manualLink } from "./runbooks.js";

/** @import {Child, Tone} from "./dom.js" */
/**
 * @typedef {object} Choice
 * @property {Child} label
 * @property {Child} consequence
 * @property {string} [basis] What it rests on beyond its words. If that changes, it has to be chosen again.
 * @property {{label: string, value: string}} [field] Something to fill in, which `act` is given.
 * @property {(entered: string) => Promise<unknown>} act
 */
/** @typedef {{summary: Child, sides: Node[], choices: Choice[]}} Case */
/**
 * @typedef {object} Topic
 * @property {string} title
 * @property {import("./runbooks.js").Runbook} runbook
 * @property {() => Promise<Case | {ended: string}>} load How it stands now.
 */
/** @typedef {{topic: Topic, onClose: () => void, openNext: () => Promise<boolean>, isBusy: boolean, isOver: boolean}} Review */

const HAS_CHANGED = "The case has changed since you chose, so nothing was done. Choose again.";

const dialog = find("#review", HTMLDialogElement);
const form = find("#review form", HTMLFormElement);
const [confirm, next] = ["confirm", "next"].map((name) => find(`#review [name=${name}]`, HTMLButtonElement));
/** @type {Review | undefined} */
let current;
/** Counts the loads, so that a slow one does not draw over a later one. */
let loads = 0;

/** @param {Child} child */
const textOf = (child) => (typeof child === "string" ? child : child.textContent);

/** What the operator agrees to. Once the words differ, it is another choice. @param {Choice} choice */
const termsOf = ({ label, consequence, basis = "" }) => `${textOf(label)}: ${textOf(consequence)}${basis}`;

/** @param {Tone} tone @param {Child[]} text */
const say = (tone, ...text) => show("#review-outcome", html("p", { class: `callout ${tone}` }, ...text));

/** @param {Choice} choice */
function option(choice) {
  const { label, consequence, field } = choice;
  const terms = termsOf(choice);
  const radio = html("input", { type: "radio", name: "choice", value: terms, required: "", "data-subject": terms });
  const entry = field && html("input", { name: terms, value: field.value, inputmode: "numeric", autocomplete: "off" });
  return html(
    "div",
    { class: "choice" },
    html("label", {}, radio, html("b", {}, label), html("span", {}, consequence)),
    entry ? html("label", { class: "field" }, field.label, entry) : "",
  );
}

/** Draws the case as it now stands, and returns that. @param {Review} review */
async function reload(review) {
  const load = ++loads;
  const found = await review.topic.load();
  if (review !== current || load !== loads) return found;
  show("#review-stale");
  if ("ended" in found) {
    // The sides stay, as they were last seen.
    review.isOver = true;
    show("#review-choices");
    if (!review.isBusy) say("info", found.ended);
  } else {
    show("#review-case", html("p", {}, found.summary), html("div", { class: "sides" }, ...found.sides));
    show("#review-choices", html("fieldset", {}, html("legend", {}, "What to do"), ...found.choices.map(option)));
  }
  showButtons(review);
  return found;
}

/** @param {Review} review */
function showButtons({ isBusy, isOver }) {
  enable(confirm, !isBusy && !isOver && form.querySelector("fieldset") !== null);
  enable(next, !isBusy);
}

/** @param {Review} review @param {FormData} entries @returns {Promise<Parameters<typeof say>>} */
async function carryOut(review, entries) {
  const terms = String(entries.get("choice"));
  const found = await reload(review);
  if ("ended" in found) return ["info", `${found.ended} You changed nothing.`];
  const choice = found.choices.find((choice) => termsOf(choice) === terms);
  if (!choice) return ["warn", HAS_CHANGED];
  const label = typeof choice.label === "string" ? choice.label : choice.label.cloneNode(true);
  await choice.act(String(entries.get(terms) ?? "").trim());
  if (review === current) form.reset();
  await reload(review).catch((error) => showReviewStale(explain(error)));
  return ["good", "Done: ", label, "."];
}

/** @param {unknown} error @returns {Parameters<typeof say>} */
function failure(error) {
  if (error instanceof Problem && error.status === 412) return ["warn", HAS_CHANGED];
  if (error instanceof Problem && error.status < 500) return ["bad", `That was refused: ${explain(error)}.`];
  return ["bad", `That may not have gone through: ${explain(error)}. It is safe to confirm again.`];
}

/** @param {string} why */
export const showReviewStale = (why) =>
  show("#review-stale", html("p", { class: "callout bad" }, `This could not be read: ${why}.`));

export async function refreshReview() {
  if (current && !current.isBusy && !current.isOver) await reload(current);
}

/**
 * @param {Topic} topic
 * @param {() => void} onClose
 * @param {() => Promise<boolean>} openNext False if none is left.
 */
export function review(topic, onClose, openNext) {
  current = { topic, onClose, openNext, isBusy: false, isOver: false };
  show("#review-title", topic.title);
  show("#review-runbook", manualLink(topic.runbook));
  show("#review-case", note("Reading…"));
  for (const part of ["#review-choices", "#review-outcome", "#review-stale"]) show(part);
  showButtons(current);
  if (!dialog.open) dialog.showModal();
  find("#review-title", HTMLElement).focus();
  refreshReview().catch((error) => showReviewStale(explain(error)));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const review = current;
  if (!review || confirm.ariaDisabled) return;
  review.isBusy = true;
  say("faint", "Working…");
  showButtons(review);
  const outcome = await carryOut(review, new FormData(form)).catch(failure);
  review.isBusy = false;
  if (review === current) {
    showButtons(review);
    say(...outcome);
    if (review.isOver) next.focus();
  }
  // If the dialog was closed meanwhile, a failure must still be seen.
  const [tone, text] = outcome;
  dispatchEvent(new CustomEvent("changed", { detail: review !== current && tone !== "good" ? textOf(text) : null }));
});
next.addEventListener("click", async () => {
  if (!current || next.ariaDisabled) return;
  try {
    if (!(await current.openNext())) dialog.close();
  } catch (error) {
    showReviewStale(explain(error));
  }
});
find("#review [name=close]", HTMLButtonElement).addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => {
  // The event comes late, by when another review may have been opened.
  if (dialog.open || !current) return;
  current.onClose();
  current = undefined;
});
