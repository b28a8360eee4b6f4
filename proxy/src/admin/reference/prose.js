// Descriptions use only two things of Markdown: paragraphs, and `code`.

import { html } from "../dashboard/dom.js";

/** The operations' names, which become links wherever a description has one. @type {Set<string>} */
export const linkable = new Set();

/** @param {string} text */
function code(text) {
  const node = html("code", {}, text);
  return linkable.has(text) ? html("a", { href: `#${text}` }, node) : node;
}

/** @param {string} text */
export const inline = (text) => text.split("`").map((part, index) => (index % 2 ? code(part) : part));

export const prose = (text = "") =>
  text
    .split("\n\n")
    .filter(Boolean)
    .map((paragraph) => html("p", {}, ...inline(paragraph)));
