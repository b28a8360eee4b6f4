// One operation: what it does, what it takes and what it answers.

import { html } from "../dashboard/dom.js";
import { example } from "./example.js";
import { errorsOf } from "./openapi.js";
import { inline, prose } from "./prose.js";
import { fieldList, fields, typeOf } from "./schema.js";

/** @import { Operation, Schemas } from "./openapi.js" */

/** @param {(Node | string)[]} title @param {Node[]} content */
const folded = (title, ...content) => html("details", {}, html("summary", {}, ...title), ...content);

/** @param {string} method */
export const methodMark = (method) => html("span", { class: `method ${method.toLowerCase()}` }, method);

/** @param {ReturnType<typeof errorsOf>} errors */
export const errorList = (errors) =>
  html(
    "dl",
    {},
    ...errors.flatMap(({ status, code, detail }) => [
      html("dt", {}, html("code", {}, code), html("span", { class: "faint" }, status)),
      html("dd", {}, ...inline(detail)),
    ]),
  );

/** @param {Operation} operation @param {Schemas} schemas */
function takes({ parameters, requestBody }, schemas) {
  const rows = parameters.map((it) => ({
    ...it,
    note: it.in === "path" ? "in the path" : it.required ? "required" : "",
  }));
  const [headers, others] = [rows.filter((it) => it.in === "header"), rows.filter((it) => it.in !== "header")];
  return [
    ...(others.length ? [html("h3", {}, "Parameters"), fieldList(others, schemas)] : []),
    ...Object.values(requestBody?.content ?? {}).flatMap(({ schema }) => [
      html("h3", {}, "Body"),
      fields(schema, schemas, "required"),
    ]),
    folded(["Request headers"], fieldList(headers, schemas)),
  ];
}

/** @param {Operation} operation @param {Schemas} schemas */
function answers(operation, schemas) {
  const successes = Object.entries(operation.responses).filter(([status]) => status.startsWith("2"));
  const replies = successes.map(([status, { description, content = {}, headers }]) => {
    const bodies = Object.values(content).filter(({ schema }) => schema.$ref);
    const rows = Object.entries(headers).map(([name, header]) => ({ ...header, name, schema: { type: "header" } }));
    return folded(
      [`Reply ${status}`],
      ...prose(description),
      ...bodies.flatMap(({ schema }) => [html("p", {}, ...typeOf(schema)), fields(schema, schemas, "always")]),
      fieldList(rows, schemas),
    );
  });
  return [...replies, folded(["Errors"], errorList(errorsOf(operation)))];
}

/** @param {Operation} operation @param {Schemas} schemas @param {boolean} hasKeys */
export function operationSection(operation, schemas, hasKeys) {
  const { operationId, summary, method, path, description } = operation;
  return html(
    "section",
    { id: operationId, class: "operation" },
    html(
      "div",
      { class: "lead" },
      html("h2", { tabindex: -1 }, html("a", { href: `#${operationId}` }, summary)),
      html(
        "p",
        { class: "route" },
        methodMark(method),
        html("code", {}, path),
        html("span", { class: "faint" }, operationId),
      ),
      ...prose(description),
    ),
    example(operation, hasKeys),
    html("div", { class: "details" }, ...takes(operation, schemas), ...answers(operation, schemas)),
  );
}
