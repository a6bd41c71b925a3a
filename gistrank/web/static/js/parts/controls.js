// Form controls that are bound to one parameter of the address. Each gives `[element, update(state)]`.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { address, go } from "../state.js";

const SETTLE_MS = 150;
let lists = 0;

const change = (name, value, replace = false) =>
  go(address({ [name]: value, page: null }) + location.hash, { replace });

export function settled(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, SETTLE_MS);
  };
}

export function searchBox(placeholder) {
  const input = h("input", {
    type: "search",
    name: "q",
    placeholder,
    "aria-label": "Query",
    autocomplete: "off",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    change("q", input.value);
  };
  const form = h(
    "form.search",
    { role: "search", onsubmit },
    input,
    completions(input),
    h("button.primary", "Search"),
  );
  let applied;
  return [form, (state) => applied !== state.get("q") && (input.value = (applied = state.get("q")) ?? "")];
}

export function choice(label, name, options, usual = options[0][0]) {
  const select = h("select", {
    name,
    onchange: () => change(name, select.value === usual ? null : select.value),
  });
  const update = (state) => {
    const value = state.get(name) ?? usual;
    const all = options.some(([known]) => known === value) ? options : [...options, [value, value]];
    fill(
      select,
      all.map(([key, text]) => h("option", { value: key, selected: key === value }, text)),
    );
  };
  return [h("label.field", h("span", label), select), update];
}

export function diversitySlider(usual) {
  const shown = h("output");
  const input = h("input", {
    type: "range",
    name: "diversity",
    min: 0,
    max: 1,
    step: 0.05,
    "aria-label": "Diversity",
  });
  const show = () => (shown.value = Number(input.value).toFixed(2));
  const apply = settled(() => input.isConnected && change("diversity", input.value, true));
  input.addEventListener("input", () => (show(), apply()));
  const update = (state) => {
    input.value = state.get("diversity") ?? usual;
    show();
  };
  return [h("div.field.slider", h("span", "Diversity", shown), input), update];
}

/** A list of tags that follows what is typed into `input`. */
export function completions(input) {
  const list = h("datalist", { id: `completions-${++lists}` });
  input.setAttribute("list", list.id);
  const complete = async () => {
    const { tags } = await get("/suggest", { q: input.value.slice(0, 200) }).catch(() => ({ tags: [] }));
    fill(
      list,
      tags.map((tag) => h("option", { value: tag.label })),
    );
  };
  input.addEventListener("input", settled(complete));
  return list;
}

/** Several controls as one. */
export function toolbar(...controls) {
  return [
    h(
      "div.toolbar",
      controls.map(([element]) => element),
    ),
    (state) => controls.forEach(([, update]) => update(state)),
  ];
}
