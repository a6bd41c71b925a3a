// The page's state is its address, so every view can be linked to, reloaded and gone back to.

export const current = () => new URLSearchParams(location.search);

/** The address with these changes. An empty value removes a parameter; an array repeats it. */
export function address(changes, base = current()) {
  const state = new URLSearchParams(base);
  for (const [name, value] of Object.entries(changes)) {
    state.delete(name);
    for (const item of [value].flat()) if (item != null && item !== "") state.append(name, item);
  }
  return state.size ? `/?${state}` : "/";
}

export const fresh = (changes) => address(changes, "");

export function go(url, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", url);
  refresh();
}

export const refresh = () => dispatchEvent(new PopStateEvent("popstate"));

/** Follow links to this page without loading it again. */
export function followLinks() {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || link.target || link.origin !== location.origin || link.pathname !== "/") return;
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(link.href);
  });
}
