// An operation's example: a curl command for this proxy, and its reply.

import { html } from "../dashboard/dom.js";

/** @import { Call, Operation } from "./openapi.js" */

/** Leaves the colon and comma of a direct chat's name readable. @param {unknown} value */
const encode = (value) => encodeURIComponent(String(value)).replaceAll("%3A", ":").replaceAll("%2C", ",");

/** One word for a POSIX shell. @param {string} text */
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {Operation} operation @returns {Call} */
function callOf({ method, path, parameters, requestBody }) {
  /** @param {string} place */
  const given = (place) =>
    Object.fromEntries(
      parameters.filter((it) => it.in === place && "example" in it).map((it) => [it.name, it.example]),
    );
  const query = Object.entries(given("query")).map(([name, value]) => `${name}=${encode(value)}`);
  return {
    method,
    path:
      path.replace(/\{(\w+)\}/g, (_, name) => encode(given("path")[name])) +
      (query.length ? `?${query.join("&")}` : ""),
    headers: given("header"),
    body: requestBody?.content["application/json"]?.example,
  };
}

/** @param {Call} call @param {string[]} flags */
function curl({ method, path, headers = {}, body }, flags) {
  // Relative to the page, so that it holds behind a reverse proxy that adds a prefix.
  const url = new URL(`.${path}`, location.href).href;
  return [
    `curl ${method === "GET" ? "" : `-X ${method} `}${quote(url)}`,
    ...flags,
    ...Object.entries(headers).map(([name, value]) => `-H ${quote(`${name}: ${value}`)}`),
    ...(body ? [`-d ${quote(JSON.stringify(body))}`] : []),
  ].join(" \\\n  ");
}

/** @param {string} caption @param {string} kind @param {string} text */
const figure = (caption, kind, text) =>
  html("figure", { class: kind }, html("figcaption", {}, caption), text && html("pre", {}, text));

/** @param {Operation} operation @param {boolean} hasKeys */
export function example(operation, hasKeys) {
  const status = operation["x-kidoku-example-status"];
  const [mediaType, content] = Object.entries(operation.responses[status].content ?? {})[0] ?? [];
  const key = hasKeys && operation.security ? ['-H "Authorization: Bearer $KIDOKU_KEY"'] : [];
  const output = { "text/event-stream": ["--no-buffer"], "application/octet-stream": ["--output reply.bin"] }[
    mediaType
  ];
  const given = operation["x-kidoku-given"]?.map((call) => curl(call, key));
  const reply = content?.example ?? "";
  return html(
    "div",
    { class: "example" },
    given ? html("details", {}, html("summary", {}, "Calls to make first"), html("pre", {}, given.join("\n"))) : "",
    figure("Request", "request", curl(callOf(operation), [...key, ...(output ?? [])])),
    figure(
      `Reply: ${status}, ${mediaType ?? "with no body"}`,
      "reply",
      typeof reply === "string" ? reply : JSON.stringify(reply, null, 2),
    ),
  );
}
