// The page's state is its address, so every view can be linked to, reloaded and gone back to.

import { redraw } from "./draw.js";

export const current = () => new URLSearchParams(location.search);

/** The address with these changes. An empty value removes a parameter; an array repeats it. */
export const address = (changes) => withChanges(current(), changes) + location.hash;
export const fresh = (changes) => withChanges(new URLSearchParams(), changes);

function withChanges(state, changes) {
  for (const [name, value] of Object.entries(changes)) {
    state.delete(name);
    for (const item of [value].flat()) if (item != null && item !== "") state.append(name, item);
  }
  return state.size ? `/?${state}` : "/";
}

/** A whole number from the address, if it is 1 or more. */
export const counter = (state, name, usual) => Math.max(parseInt(state.get(name)) || usual, 1);

/** Steps of one `run`, such as the letters of a query, share one entry in the history. */
export function go(url, { replace = false, run = null } = {}) {
  const same = new URL(url, location).href === location.href;
  if (replace || same || (run && run === history.state)) history.replaceState(run, "", url);
  else history.pushState(run, "", url);
  redraw();
}

/** Show another document or job in the dialog. Back closes it. */
export function openDialog(url) {
  const isOpen = document.querySelector("dialog.panel[open]");
  go(url, isOpen ? { replace: true, run: history.state } : { run: "dialog" });
}

/** It leaves no entry behind the present one that would open it again. */
export function closeDialog(name) {
  const opened = history.state === "dialog";
  go(address({ [name]: null }), { replace: true });
  if (opened) history.back();
}

/** Follow links to this page without loading it again. */
export function followLinks() {
  addEventListener("popstate", redraw);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || link.target || link.origin !== location.origin || link.pathname !== "/") return;
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (link.ariaHasPopup === "dialog") openDialog(link.href);
    else go(link.href, { replace: "replace" in link.dataset });
  });
}
