// Changes a page that someone is using. The panels are redrawn every second or two, and that must
// neither take the focus away nor put another row's button under the pointer.

/** How far the panels are held from where they belong, in pixels. */
let shift = 0;
/** Whoever has just pressed a button expects a change, so none is held back until they aim at something else. */
let hasPressed = false;
addEventListener("click", () => {
  hasPressed = true;
});
addEventListener("pointerover", () => {
  hasPressed = false;
});

/** What the pointer rests on. A touch leaves `:hover` behind, so it does not count. @param {ParentNode} within @param {string} selector */
export const aimedAt = (within, selector) =>
  matchMedia("(hover: hover)").matches ? within.querySelector(`:is(${selector}):hover`) : null;

/**
 * Gives `place` the content of `fresh`. If that would change the button under the pointer, it is left
 * for a later refresh.
 * @param {HTMLElement} place @param {HTMLElement} fresh
 */
export function redraw(place, fresh) {
  const aimed = hasPressed ? null : aimedAt(place, "button");
  const buttons = (/** @type {Element} */ within) => /** @type {Element[]} */ ([...within.querySelectorAll("button")]);
  if (aimed && !aimed.isEqualNode(buttons(fresh)[buttons(place).indexOf(aimed)] ?? null)) return;
  keepingFocus(place, () => keepingStill(() => patch(place, fresh)));
}

/** Children aside. Password managers add attributes to inputs, so those go by name and value. @param {Node} old @param {Node} fresh */
const isSame = (old, fresh) =>
  old instanceof HTMLInputElement && fresh instanceof HTMLInputElement
    ? old.name === fresh.name && old.defaultValue === fresh.defaultValue
    : old.cloneNode().isEqualNode(fresh.cloneNode());

/** Keeps the nodes that have not changed, and with them a selection or what was typed. @param {Node} place @param {Node} fresh */
function patch(place, fresh) {
  const [had, wanted] = [[...place.childNodes], [...fresh.childNodes]];
  for (const [index, node] of wanted.entries()) {
    const old = had[index];
    if (!old) place.appendChild(node);
    else if (isSame(old, node)) patch(old, node);
    else old.replaceWith(node);
  }
  for (const old of had.slice(wanted.length)) old.remove();
}

/** The focus follows its row. If that is gone it stays in the panel, on no button. @param {HTMLElement} place @param {() => void} change */
function keepingFocus(place, change) {
  const focused = document.activeElement;
  change();
  if (!(focused instanceof HTMLElement) || focused.isConnected) return;
  const controls = /** @type {HTMLElement[]} */ ([...place.querySelectorAll("[data-subject]")]);
  const same = controls.find((control) => control.dataset.subject === focused.dataset.subject);
  if (!same) place.tabIndex = -1;
  (same ?? place).focus({ preventScroll: true });
}

/** Keeps the row under the pointer where it is, while a panel above it grows or shrinks. @param {() => void} change */
function keepingStill(change) {
  const aimed = aimedAt(document, "main tr:has(button), main button");
  const top = () => aimed?.getBoundingClientRect().top ?? 0;
  const before = top();
  change();
  if (!aimed) shift = 0;
  else if (aimed.isConnected && top() !== before) {
    scrollBy(0, top() - before);
    // At either end of the page, scrolling cannot make up for it.
    shift += before - top();
  }
  document.documentElement.style.setProperty("--shift", `${shift}px`);
}
