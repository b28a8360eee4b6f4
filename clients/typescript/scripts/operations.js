// Reads from the OpenAPI document what the client has to know of each operation.

/**
 * @typedef {{ $ref?: string, properties?: Record<string, Schema>, required?: string[], items?: Schema,
 *   description?: string, type?: string, format?: string }} Schema
 * @typedef {{ name: string, in: string, required?: boolean, description?: string, schema: Schema }} Parameter
 * @typedef {{ content?: Record<string, { schema: Schema }> }} Content
 * @typedef {{ operationId: string, summary: string, description?: string, parameters: Parameter[],
 *   requestBody?: Content, responses: Record<string, Content>, "x-kidoku-items"?: string }} Described
 * @typedef {{ paths: Record<string, Record<string, Described>>,
 *   components: { schemas: Record<string, Schema> } }} Document
 * @typedef {ReturnType<typeof operation>} Operation
 */

/** @param {string} words */
export const camel = (words) => words.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** @param {string} words */
export const pascal = (words) => camel(`_${words}`);

/** @param {Schema | undefined} schema */
export const nameOf = (schema) => schema?.$ref?.split("/").at(-1);

/** @param {Document} document */
export function operationsOf({ paths, components }) {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, described]) =>
      operation(method.toUpperCase(), path, described, components.schemas),
    ),
  );
}

/** @param {string} method @param {string} path @param {Described} described @param {Record<string, Schema>} schemas */
function operation(method, path, described, schemas) {
  /** @param {string} place */
  const within = (place) => described.parameters.filter((parameter) => parameter.in === place);
  /** @param {Schema | undefined} schema */
  const resolved = (schema) => schemas[nameOf(schema) ?? ""] ?? schema;

  const [bodyType, body] = Object.entries(described.requestBody?.content ?? {})[0] ?? [];
  const [replyType, reply] = Object.entries(described.responses[200]?.content ?? {})[0] ?? [];
  const items = described["x-kidoku-items"];
  const query = within("query");
  /** @type {Schema | undefined} */
  const fields =
    bodyType === "application/octet-stream"
      ? { properties: { data: { type: "string", format: "binary" } }, required: ["data"] }
      : resolved(body?.schema);

  return {
    name: camel(described.operationId),
    method,
    path,
    doc: [`${described.summary.replace(/[^.?]$/, "$&.")}`, described.description, `\`${method} ${path}\``],
    pathParameters: within("path").sort((a, b) => path.indexOf(`{${a.name}}`) - path.indexOf(`{${b.name}}`)),
    query: query.map(({ name }) => name),
    headers: within("header").map(({ name }) => name),
    waits: within("header").some(
      ({ name, schema }) => name === "Prefer" && /wait/.test(JSON.stringify(schema)),
    ),
    body: bodyType && (bodyType === "application/json" ? "json" : "bytes"),
    reply: kindOfReply(replyType),
    replyName: nameOf(reply?.schema),
    items: items && { field: items, name: nameOf(resolved(reply?.schema)?.properties?.[items]?.items) },
    /** A method takes the query's parameters and the body's fields as one object. */
    params: {
      properties: { ...fields?.properties, ...fieldsOf(query, fields) },
      required: [...(fields?.required ?? []), ...query.filter((it) => it.required).map(({ name }) => name)],
    },
  };
}

/** @param {Parameter[]} query @param {Schema | undefined} body */
function fieldsOf(query, body) {
  const clash = query.find(({ name }) => body?.properties?.[name]);
  if (clash) throw new Error(`\`${clash.name}\` is both a parameter and a field of the body`);
  return Object.fromEntries(query.map(({ name, schema, description }) => [name, { ...schema, description }]));
}

/** @param {string | undefined} mediaType */
function kindOfReply(mediaType) {
  if (mediaType === undefined) return "none";
  if (mediaType === "application/json") return "json";
  if (mediaType === "text/event-stream") return "events";
  return mediaType === "application/octet-stream" ? "bytes" : "text";
}
