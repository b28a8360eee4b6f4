// Schemas as lists of fields. What is nested is a link to its own place.

import { html } from "../dashboard/dom.js";
import { nameOf } from "./openapi.js";
import { prose } from "./prose.js";

/** @import { Schema, Schemas } from "./openapi.js" */

/** Its type in a few words, such as `list of Message`. @param {Schema} schema @returns {(Node | string)[]} */
export function typeOf(schema) {
  const name = nameOf(schema);
  if (name) return [html("a", { href: `#schema/${name}` }, name)];
  const choices = schema.anyOf ?? schema.oneOf ?? (Array.isArray(schema.type) && split(schema, schema.type));
  if (choices) return choices.flatMap((choice, index) => [index ? " or " : "", ...typeOf(choice)]);
  if (schema.type === "null") return ["null"];
  if (schema.items) return ["list of ", ...typeOf(schema.items)];
  const words = schema.const ? [schema.const] : schema.enum;
  if (words) return [words.map((word) => JSON.stringify(word)).join(" | ")];
  const range = schema.maximum === undefined ? "" : `, ${schema.minimum ?? 0} to ${schema.maximum}`;
  return [`${schema.type ?? "any JSON"}${range}`];
}

/** @param {Schema} schema @param {string[]} types */
const split = (schema, types) => types.map((type) => ({ ...schema, type }));

/**
 * @param {{name: string, schema: Schema, description?: string, note?: string}[]} rows
 * @param {Schemas} schemas
 */
export const fieldList = (rows, schemas) =>
  html(
    "dl",
    {},
    ...rows.flatMap(({ name, schema, description, note }) => {
      // The words of a choice are worth seeing without following a link.
      const words = schemas[nameOf(schema.anyOf?.[0] ?? schema) ?? ""]?.enum ?? [];
      return [
        html(
          "dt",
          {},
          html("code", {}, name),
          html("span", { class: "faint" }, ...typeOf(schema)),
          note ? html("span", { class: "mark" }, note) : "",
        ),
        html(
          "dd",
          {},
          ...prose(description),
          ...prose(words.length ? `One of ${words.map((word) => `\`${word}\``).join(", ")}.` : ""),
        ),
      ];
    }),
  );

/**
 * An object's fields, the required first; for anything else, its type.
 * @param {Schema} schema @param {Schemas} schemas @param {string} required What to call a field that must be there.
 */
export function fields(schema, schemas, required) {
  const whole = schemas[nameOf(schema) ?? ""] ?? schema;
  if (!whole.properties) return html("p", { class: "faint" }, ...typeOf(whole));
  const rows = Object.entries(whole.properties).map(([name, field]) => ({
    name,
    schema: field,
    description: field.description,
    note: whole.required?.includes(name) ? required : "",
  }));
  return fieldList([...rows.filter((row) => row.note), ...rows.filter((row) => !row.note)], schemas);
}

/** @param {string} name @param {Schemas} schemas */
export const schemaSection = (name, schemas) =>
  html(
    "section",
    { id: `schema/${name}` },
    html("h2", { tabindex: -1 }, html("a", { href: `#schema/${name}` }, name)),
    ...prose(schemas[name].description),
    fields(schemas[name], schemas, "required"),
  );
