// Fetches the document, and shows the page of it that the address names: `#send_message`,
// `#tag/messages` or `#schema/Message`.

import { find, html } from "../dashboard/dom.js";
import { errorsOf, subjectsOf } from "./openapi.js";
import { errorList, operationSection } from "./operation.js";
import { linkable, prose } from "./prose.js";
import { fields, schemaSection } from "./schema.js";
import { contents, search } from "./search.js";

/** @import { OpenApi, Operation, Subject } from "./openapi.js" */
/** @typedef {{id: string, title: string, operations?: Operation[], sections: string[], draw: () => Node[]}} Page */

/** The dashboard keeps its key here too, so an operator gives it once. */
const KEY = "kidoku-key";
const isWide = matchMedia("(min-width: 50rem)");

const main = find("main", HTMLElement);
const menu = find("#menu", HTMLDetailsElement);
const query = find("#search", HTMLInputElement);
const unlock = find("#unlock", HTMLFormElement);
const trouble = find("#trouble", HTMLElement);

/** @param {OpenApi} api @param {Subject[]} subjects @param {boolean} hasKeys @returns {Page[]} */
function pagesOf(api, subjects, hasKeys) {
  const { schemas } = api.components;
  const errors = subjects.flatMap((subject) => subject.operations).flatMap(errorsOf);
  const distinct = new Map(errors.map((error) => [`${error.status} ${error.code}`, error]));
  const sorted = [...distinct].sort(([a], [b]) => a.localeCompare(b)).map(([, error]) => error);
  return [
    { id: "introduction", title: "Introduction", sections: [], draw: () => prose(api.info.description) },
    ...subjects.map((subject) => ({
      ...subject,
      sections: subject.operations.map((it) => it.operationId),
      draw: () => [
        ...prose(subject.description),
        ...subject.operations.map((it) => operationSection(it, schemas, hasKeys)),
      ],
    })),
    {
      id: "errors",
      title: "Errors",
      sections: [],
      draw: () => [
        errorList(sorted),
        html("h2", {}, "The body of an error"),
        fields(schemas.Problem, schemas, "always"),
      ],
    },
    {
      id: "schemas",
      title: "Schemas",
      sections: Object.keys(schemas).map((name) => `schema/${name}`),
      draw: () => Object.keys(schemas).map((name) => schemaSection(name, schemas)),
    },
  ];
}

/** @param {OpenApi} api @param {boolean} hasKeys */
function start(api, hasKeys) {
  const subjects = subjectsOf(api);
  const pages = pagesOf(api, subjects, hasKeys);
  for (const { operationId } of subjects.flatMap((subject) => subject.operations)) linkable.add(operationId);
  /** @type {Page | undefined} */
  let open;

  function list() {
    const words = query.value.trim();
    const entries = words ? search(words, subjects, api.components.schemas) : contents(pages, open?.id ?? "");
    find("#contents", HTMLElement).replaceChildren(...entries);
    find("#found", HTMLElement).textContent = words && `${entries.length || "Nothing"} found`;
    menu.querySelector(`a[href="${CSS.escape(location.hash)}"]`)?.setAttribute("aria-current", "location");
    menu.open = isWide.matches || words !== "";
  }

  function follow() {
    const id = location.hash.slice(1);
    const page = pages.find((page) => page.id === id || page.sections.includes(id)) ?? pages[0];
    if (page !== open) main.replaceChildren(html("h1", { tabindex: -1 }, page.title), ...page.draw());
    open = page;
    document.title = `${page.title} · Kidoku API`;
    list();
    menu.open = isWide.matches;
    if (id) focusOn(page.sections.includes(id) ? document.getElementById(id) : main);
  }

  find("#version", HTMLElement).textContent = api.info.version;
  find("#reference", HTMLElement).hidden = false;
  addEventListener("hashchange", follow);
  // A link to where the reader already is changes no address.
  menu.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")?.hash === location.hash) follow();
  });
  isWide.addEventListener("change", list);
  query.addEventListener("input", list);
  query.addEventListener("keydown", ({ key }) => key === "Enter" && query.value && menu.querySelector("a")?.click());
  follow();
}

/** Moves the keyboard and a screen reader along with the view. @param {HTMLElement | null} part */
function focusOn(part) {
  /** @type {HTMLElement | null | undefined} */
  const heading = part?.querySelector("h1, h2");
  heading?.focus({ preventScroll: true });
  part?.scrollIntoView();
}

/** @param {string | null} key */
async function load(key) {
  const reply = await fetch("openapi.json", { headers: key === null ? {} : { authorization: `Bearer ${key}` } });
  const body = await reply.json();
  unlock.hidden = ![401, 403].includes(reply.status);
  if (reply.ok) {
    trouble.textContent = "";
    if (key !== null) sessionStorage.setItem(KEY, key);
    start(body, key !== null);
  } else if (reply.status === 401) {
    trouble.textContent = key === null ? "" : "The proxy does not know that key.";
    find("#key", HTMLElement).focus();
  } else {
    trouble.textContent = `The proxy refused: ${body.detail}.`;
  }
}

/** @param {Error} error */
function complain(error) {
  trouble.textContent = `The reference could not be loaded: ${error.message}`;
}

unlock.addEventListener("submit", (event) => {
  event.preventDefault();
  load(find("#key", HTMLInputElement).value.trim()).catch(complain);
});
find("#skip", HTMLElement).addEventListener("click", () => focusOn(main));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  query.select();
  query.focus();
});
load(sessionStorage.getItem(KEY)).catch(complain);
