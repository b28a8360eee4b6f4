// The list of contents, and the search that takes its place.

import { html } from "../dashboard/dom.js";
import { errorsOf } from "./openapi.js";
import { methodMark } from "./operation.js";

/** @import { Operation, Schemas, Subject } from "./openapi.js" */

/** @param {string} id @param {(Node | string)[]} label */
const link = (id, ...label) => html("a", { href: `#${id}` }, ...label);

/** @param {Operation} operation */
const entry = ({ operationId, method, summary }) => html("li", {}, link(operationId, methodMark(method), summary));

/**
 * Every page, with the operations of the one that is open.
 * @param {{id: string, title: string, operations?: Operation[]}[]} pages @param {string} open
 */
export const contents = (pages, open) =>
  pages.map(({ id, title, operations = [] }) =>
    html("li", { class: "page" }, link(id, title), id === open ? html("ul", {}, ...operations.map(entry)) : ""),
  );

/**
 * All that has every word of the query: first in its names, and then anywhere in its text.
 * @param {string} query @param {Subject[]} subjects @param {Schemas} schemas
 */
export function search(query, subjects, schemas) {
  const words = query.toLowerCase().split(/\s+/);
  /** @param {unknown[]} texts */
  const matches = (texts) => words.every((word) => texts.join(" ").toLowerCase().includes(word));
  const candidates = [
    ...subjects
      .flatMap((subject) => subject.operations)
      .map((it) => ({
        names: [it.operationId, it.summary, it.method, it.path],
        text: [it.description, it.parameters.map(({ name }) => name), errorsOf(it).map(({ code }) => code)],
        draw: () => entry(it),
      })),
    ...Object.entries(schemas).map(([name, { properties = {} }]) => ({
      names: [name],
      text: Object.keys(properties),
      draw: () => html("li", {}, link(`schema/${name}`, methodMark("TYPE"), name)),
    })),
  ];
  const byName = candidates.filter(({ names }) => matches(names));
  const byText = candidates.filter(({ names, text }) => matches([...names, ...text]));
  return [...new Set([...byName, ...byText])].map(({ draw }) => draw());
}
