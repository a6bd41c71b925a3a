// Form controls that are bound to one parameter of the address.

import { h } from "../dom.js";
import { address, go, openDialog } from "../state.js";
import { combobox, settled } from "./combobox.js";

const change = (changes, how) => go(address({ ...changes, page: null }), how);

/** The parameter follows the input, once the typing pauses. */
export const following = (name, also) =>
  settled((input) => change({ [name]: input.value, ...also }, { run: name }));

const followQuery = following("q", { as_typed: null });
const followSlider = following("diversity");

export const submitted = (handle) => (event) => {
  event.preventDefault();
  handle(event.target);
};

/** `chooseTag(tag)` gives the changes to the address. */
export function searchBox(state, placeholder, chooseTag) {
  const search = (changes) => change({ as_typed: null, ...changes }, { replace: history.state === "q" });
  const choose = ({ tag, title }, input) => {
    followQuery.cancel();
    if (title) return openDialog(address({ q: input.value, doc: title.id }));
    const changes = chooseTag(tag);
    input.value = changes.q ?? "";
    search(changes);
  };
  const onsubmit = submitted((form) => (followQuery.cancel(), search({ q: form.q.value })));
  const input = { type: "search", name: "q", placeholder, ".value": state.get("q") ?? "" };
  return h(
    "form.search",
    { role: "search", onsubmit },
    combobox("Query", input, { choose, oninput: followQuery, titles: true }),
    h("button.primary", "Search"),
  );
}

export function choice(state, label, name, options, usual = options[0]?.[0]) {
  const value = state.get(name) ?? usual ?? "";
  const all = options.some(([known]) => known === value) ? options : [...options, [value, value]];
  const onchange = ({ target }) => change({ [name]: target.value === usual ? null : target.value });
  return h(
    "label.field",
    h("span", label),
    h(
      "select",
      { name, onchange, ".value": value },
      all.map(([key, text]) => h("option", { key, value: key }, text)),
    ),
  );
}

export function diversitySlider(state, usual) {
  const value = state.get("diversity") ?? usual;
  const range = { type: "range", min: 0, max: 1, step: 0.05, "aria-label": "Diversity" };
  return h(
    "div.field.slider",
    h("span", "Diversity", h("b", value != null && Number(value).toFixed(2))),
    h("input", { ...range, oninput: followSlider, ".value": String(value ?? 0) }),
  );
}
