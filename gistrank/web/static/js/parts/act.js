// Changes: make one at a time, say how it went, and show the page anew.

import { path, send } from "../api.js";
import { h } from "../dom.js";
import { redraw } from "../draw.js";
import { reload } from "../source.js";

const TOAST_MS = 10_000;
let acting = false;
let message = null; // on the screen
let last = null; // the newest outcome
let timer;

/**
 * `change()` resolves to `{ text, rule }`: what to say, and the rule that Undo takes back, if any.
 * No other change starts until the page shows this one, so none is aimed at what has gone.
 */
export async function act(change) {
  if (acting) return;
  acting = true;
  await report(change);
  acting = false;
  redraw();
}

/** For work that takes long, and that other changes need not wait for. */
export async function report(change) {
  say(null);
  try {
    const outcome = await change();
    await reload();
    say((last = outcome));
  } catch (error) {
    if ([404, 409].includes(error.status)) await reload(); // the page was out of date
    say({ text: error.message, failed: true });
  }
}

export const undo = (rule, text) => send("DELETE", path`/vocabulary/rules/${rule}`).then(() => ({ text }));

export function undoLast() {
  const { rule, text } = last ?? {};
  if (rule) act(() => undo(rule, `Undone: ${text}`));
}

/** A button that makes a change. Without one, it submits its form. */
export function action(selector, label, change, attributes) {
  const onclick = change && (() => act(change));
  return h(selector, { "data-once": true, "aria-disabled": acting && "true", onclick, ...attributes }, label);
}

/** The second click of a double click, or a key held down, would hit whatever has come to stand there. */
export function ignoreRepeats() {
  const ignore = (event) => {
    const again = event.type === "click" ? event.detail > 1 : event.repeat && event.key === "Enter";
    if (!again || !event.target.closest("[data-once], form")) return;
    if (event.target.matches("textarea")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["click", "keydown"]) addEventListener(type, ignore, { capture: true });
}

/** An open dialog has its own, since it shuts out the rest of the page. */
export function toast(isInFront) {
  const { text, rule, failed } = (isInFront && message) || {};
  return h(
    "div.toast",
    { role: "status", "data-failed": failed },
    text && [
      h("span", text),
      rule && action("button", "Undo", null, { onclick: undoLast }),
      h("button.close", { "aria-label": "Dismiss the message", onclick: () => say(null) }, "×"),
    ],
  );
}

/** A failure stays until it is dismissed. */
function say(next) {
  message = next;
  clearTimeout(timer);
  if (next && !next.failed) timer = setTimeout(say, TOAST_MS, null);
  redraw();
}
