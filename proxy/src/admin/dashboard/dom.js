// Builds the page from nodes. A string only ever becomes a text node, so users' text stays text.

import { stringify } from "./json.js";
import { redraw } from "./redraw.js";

/** @typedef {Node | string} Child */
/** @typedef {"good" | "warn" | "bad" | "info" | "faint"} Tone */

/** @template {Element} E @param {E} node @param {Record<string, string | number>} attributes @param {Child[]} children */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @template {Element} E @param {string} selector @param {new () => E} kind */
export function find(selector, kind) {
  const found = document.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`the page lacks ${selector}`);
}

/** Gives an element this content, as `redraw` describes. @param {string} selector @param {Child[]} children */
export const show = (selector, ...children) => redraw(find(selector, HTMLElement), html("div", {}, ...children));

/** @param {Tone} tone @param {Child} text */
export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, text);

/** @param {Child} text */
export const note = (text) => html("p", { class: "note" }, text);

/** Spells out control characters, and those that reorder text. @param {string} text */
const visible = (text) =>
  text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`);

/**
 * A tag for text with names in it. Each stands apart, so one written right to left moves no other.
 * @param {TemplateStringsArray} words @param {(string | number)[]} names
 */
export const phrase = (words, ...names) =>
  html(
    "span",
    {},
    words[0],
    ...names.flatMap((name, index) => [html("bdi", {}, visible(String(name))), words[index + 1]]),
  );

/** A user's, chat's or item's name, or a phrase, cut to fit. @param {string | HTMLElement} name @param {Child[]} marks */
export function named(name, ...marks) {
  const text = typeof name === "string" ? phrase`${name}` : name;
  return html(
    "span",
    { class: "named" },
    html("span", { class: "name", title: text.textContent ?? "" }, text),
    ...marks,
  );
}

/** A user's JSON, whole. @param {unknown} value */
export const json = (value) => html("pre", {}, stringify(value, 2).split("\n").map(visible).join("\n"));

/** Unlike `disabled`, this lets a button keep the focus. @param {Element} node @param {boolean} isEnabled */
export function enable(node, isEnabled) {
  node.ariaDisabled = isEnabled ? null : "true";
}

/** @param {string} label @param {string} subject What its row is about. @param {() => unknown} act */
export function button(label, subject, act) {
  const node = html("button", { "aria-label": `${label} ${subject}`, "data-subject": subject }, label);
  node.addEventListener("click", ({ detail: clicks }) => {
    // By the second half of a double click, another row may have taken this one's place.
    if (clicks <= 1) act();
  });
  return node;
}

/** @param {string[]} headings @param {Child[][]} rows @param {string} ifEmpty */
export function table(headings, rows, ifEmpty) {
  if (rows.length === 0) return note(ifEmpty);
  /** @param {string} tag @param {Child[]} cells */
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  return html("table", {}, row("th", headings), ...rows.map((cells) => row("td", cells)));
}
