// The text of the table of routes, of one thin method for each, and of one class for each error.

import { nameOf, pascal } from "./operations.js";

/** @typedef {import("./operations.js").Operation} Operation */

/** @param {Operation[]} operations */
export function routes(operations) {
  const rows = operations.map(({ name, method, path, query, body, reply, headers, waits }) => {
    const route = {
      method,
      path,
      query,
      body,
      reply,
      takesToken: headers.includes("Kidoku-Token"),
      takesKey: headers.includes("Idempotency-Key"),
      waits,
    };
    const fields = Object.entries(route).filter(([, value]) => value !== undefined);
    return `  ${name}: { ${fields.map(([field, value]) => `${field}: ${JSON.stringify(value)}`).join(", ")} },`;
  });
  return `import type { Route } from "../route.js";

export const routes = {
${rows.join("\n")}
} satisfies Record<string, Route>;
`;
}

/** @param {Operation[]} operations */
export function methods(operations) {
  const calls = operations.filter(({ reply }) => reply !== "events");
  return `import type { CallOptions, Conditional, Keyed, Waiting } from "../options.js";
import type { Pager } from "../pager.js";
import type { Route } from "../route.js";
import { routes } from "./routes.js";
import type * as api from "./types.js";

/** One method for each operation of the API. */
export abstract class Methods {
  protected abstract call<Result>(route: Route, names: unknown[], params: object, options?: CallOptions): Promise<Result>;

  protected abstract list<Page extends { next: string | null }, Item>(route: Route, names: unknown[], params: object, options: CallOptions | undefined, itemsOf: (page: Page) => Item[]): Pager<Page, Item>;

${calls.map(method).join("\n\n")}
}
`;
}

/** @param {Operation} operation */
function method(operation) {
  const { name, pathParameters, params, items, replyName } = operation;
  const hasParams = Object.keys(params.properties).length > 0;
  const takes = [
    ...pathParameters.map(({ name, schema }) => {
      return `${name}: ${nameOf(schema) === "MessageId" ? "api.MessageIdInput" : "string"}`;
    }),
    ...(hasParams ? [`params: api.${pascal(name)}Params${params.required.length > 0 ? "" : " = {}"}`] : []),
    `options?: ${optionsType(operation)}`,
  ];
  const names = pathParameters.map(({ name }) => name).join(", ");
  const passes = `routes.${name}, [${names}], ${hasParams ? "params" : "{}"}, options`;
  const [returns, call] = items
    ? [`Pager<api.${replyName}, api.${items.name}>`, `list(${passes}, (page) => page.${items.field})`]
    : [`Promise<${resultType(operation)}>`, `call(${passes})`];
  const doc = operation.doc.filter(Boolean).join("\n\n").replaceAll("*/", "*\\/").split("\n");
  return `  /**
${doc.map((line) => `   * ${line}`.trimEnd()).join("\n")}
   */
  ${name}(${takes.join(", ")}): ${returns} {
    return this.${call};
  }`;
}

/** @param {Operation} operation */
function optionsType({ name, headers, waits }) {
  const parts = {
    CallOptions: true,
    Keyed: headers.includes("Idempotency-Key") || name === "batch",
    Conditional: headers.includes("If-Match"),
    Waiting: waits,
  };
  return Object.entries(parts)
    .flatMap(([type, applies]) => (applies ? [type] : []))
    .join(" & ");
}

/** @param {Operation} operation */
function resultType({ reply, replyName }) {
  if (reply === "json") return replyName ? `api.${replyName}` : "unknown";
  if (reply === "bytes") return "ReadableStream<Uint8Array>";
  return reply === "text" ? "string" : "void";
}

/** @param {string[]} codes */
export function errors(codes) {
  const classes = codes.map(
    (code) => `export class ${pascal(code)}Error extends KidokuError {
  override name = "${pascal(code)}Error";
  declare readonly code: "${code}";
  declare readonly problem: Problem;
}`,
  );
  return `import { KidokuError } from "../errors.js";
import type { Problem } from "./types.js";

${classes.join("\n\n")}

export const errorClasses = new Map<string, typeof KidokuError>([
${codes.map((code) => `  ["${code}", ${pascal(code)}Error],`).join("\n")}
]);
`;
}
