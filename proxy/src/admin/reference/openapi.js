// The parts of the OpenAPI document that the page reads.

/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {string} [const]
 * @property {string[]} [enum]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {Schema} [items]
 * @property {Schema[]} [anyOf]
 * @property {Schema[]} [oneOf]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 *
 * @typedef {{name: string, in: string, required?: boolean, description: string, schema: Schema, example?: unknown}} Parameter
 * @typedef {{schema: Schema, example?: unknown, examples?: Record<string, {value: {detail: string}}>}} Content
 * @typedef {{description: string, content?: Record<string, Content>, headers: Record<string, {description: string}>}} Reply
 * @typedef {{method: string, path: string, headers?: Record<string, unknown>, body?: unknown}} Call
 *
 * @typedef {{
 *   operationId: string, summary: string, description: string, parameters: Parameter[], security?: object[],
 *   requestBody?: {content: Record<string, Content>}, responses: Record<string, Reply>,
 *   "x-kidoku-given"?: Call[], "x-kidoku-example-status": number,
 * }} Described
 * @typedef {Described & {method: string, path: string}} Operation
 * @typedef {{name: string, description: string, "x-displayName": string, "x-kidoku-operations": string[]}} Tag
 * @typedef {{id: string, title: string, description: string, operations: Operation[]}} Subject
 * @typedef {Record<string, Schema>} Schemas
 * @typedef {{
 *   info: {version: string, description: string}, tags: Tag[],
 *   paths: Record<string, Record<string, Described>>, components: {schemas: Schemas},
 * }} OpenApi
 */

/** The operations by subject, in reading order. @param {OpenApi} api @returns {Subject[]} */
export function subjectsOf(api) {
  const all = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, described]) => ({ ...described, path, method: method.toUpperCase() })),
  );
  return api.tags.map((tag) => ({
    id: `tag/${tag.name}`,
    title: tag["x-displayName"],
    description: tag.description,
    operations: tag["x-kidoku-operations"].flatMap((name) => all.filter((it) => it.operationId === name)),
  }));
}

/** The name of the schema that this one refers to, if any. @param {Schema} schema */
export const nameOf = (schema) => schema.$ref?.split("/").at(-1);

/** Each error that it can give. @param {Operation} operation */
export const errorsOf = (operation) =>
  Object.entries(operation.responses).flatMap(([status, reply]) =>
    Object.entries(reply.content?.["application/problem+json"]?.examples ?? {}).map(([code, { value }]) => ({
      status,
      code,
      detail: value.detail,
    })),
  );
