// Narrowing a search: the facets, and a chip for each filter in force.

import { absent, get, path } from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { source } from "../source.js";
import { address, go } from "../state.js";
import { submitted } from "./controls.js";

const OTHERS = {
  filter: (condition) => condition,
  since: (date) => `since ${date}`,
  until: (date) => `until ${date}`,
  fresh: (days) => `favouring the last ${days} days`,
  as_typed: () => "as typed",
};
const readTags = source((names) =>
  Promise.all(names.map((name) => get(path`/tags/${name}`, { top: 1 }).catch(absent))),
);
const same = (one, other) => one.toLowerCase() === other.toLowerCase();

/** The tags that the address names, each once however it is spelt: `{ label, given, names }`. */
export function chosenTags(state) {
  const given = state.getAll("tag");
  const known = readTags(given).data ?? [];
  const groups = Map.groupBy(given.keys(), (place) => known[place]?.slug ?? given[place]);
  return [...groups.values()].map((places) => {
    const tag = known[places[0]];
    const spelt = places.map((place) => given[place]);
    const names = tag ? [...spelt, tag.label, ...tag.aliases] : spelt;
    return { label: tag?.label ?? spelt[0], given: spelt, names };
  });
}

/** The attributes of a link that chooses the tag, or lets it go if it is chosen. */
export function tagToggle(chosen, label) {
  const found = chosen.find(({ names }) => names.some((name) => same(name, label)));
  const others = chosen.filter((tag) => tag !== found).map((tag) => tag.given[0]);
  const href = address({ tag: found ? others : [...others, label], page: null });
  return { href, "aria-current": found && "true" };
}

function toggle(state, name, value) {
  const given = state.getAll(name);
  const others = given.filter((other) => !same(other, value));
  const found = others.length < given.length;
  const href = address({ [name]: found ? others : [...others, value], page: null });
  return { href, "aria-current": found && "true" };
}

export function filterChips(state, chosen) {
  const chip = (text, { href }) =>
    h("a.chip.chosen", { key: text, href, "aria-label": `Remove the filter ${text}` }, text, " ×");
  return [
    chosen.map(({ label }) => chip(label, tagToggle(chosen, label))),
    Object.entries(OTHERS).map(([name, describe]) =>
      [...new Set(state.getAll(name))].map((value) => chip(describe(value), toggle(state, name, value))),
    ),
  ];
}

export function facets(state, chosen, page) {
  const item = (text, { count, exact }, link) =>
    h("li", { key: text }, h("a", link, h("span", text), h("span.count", number(count), !exact && "+")));
  const group = (heading, items) =>
    items.length > 0 && h("div", { key: heading }, h("h2.label", heading), h("ul", items));
  const add = (form) => {
    go(address({ filter: [...state.getAll("filter"), form.condition.value], page: null }));
    form.reset();
  };
  const input = { name: "condition", required: true, autocomplete: "off", placeholder: "published>=2025" };
  return h(
    "aside.facets",
    { "aria-label": "Filters" },
    group(
      "Tags",
      (page?.facets ?? []).map((tag) => item(tag.label, tag, tagToggle(chosen, tag.label))),
    ),
    Object.entries(page?.facet_by ?? {}).map(([key, values]) =>
      group(
        key,
        values.map((one) => item(one.value, one, toggle(state, "filter", `${key}=${one.value}`))),
      ),
    ),
    h("form", { onsubmit: submitted(add) }, h("label", h("span.label", "Add a filter"), h("input", input))),
  );
}
