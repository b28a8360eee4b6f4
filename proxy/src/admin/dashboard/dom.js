// Builds the page from nodes. A string only ever becomes a text node, so users' text stays text.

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

/**
 * Replaces an element's content, unless that would move a button that someone is about to press.
 * @param {string} selector @param {Child[]} children
 */
export function show(selector, ...children) {
  const place = find(selector, HTMLElement);
  if (place.querySelector("button:enabled:is(:hover, :focus-visible)")) return;
  const fresh = /** @type {Element} */ (place.cloneNode());
  fresh.append(...children);
  if (!fresh.isEqualNode(place)) place.replaceChildren(...fresh.childNodes);
}

/** @param {Tone} tone @param {string} text */
export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, text);

/** @param {string} text */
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

/** @param {string} label @param {string} subject For a screen reader. @param {() => unknown} act */
export function button(label, subject, act) {
  const node = html("button", { "aria-label": `${label} ${subject}` }, label);
  node.addEventListener("click", () => {
    node.toggleAttribute("disabled", true);
    act();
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
