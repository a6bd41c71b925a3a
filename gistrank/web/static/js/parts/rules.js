// Merges to consider, and the edits in force.

import { get, post } from "../api.js";
import { h } from "../dom.js";
import { counted, moment, number, quoted } from "../format.js";
import { source } from "../source.js";
import { counter } from "../state.js";
import { action, undo } from "./act.js";
import { card, loaded, showMore } from "./blocks.js";
import { following } from "./controls.js";
import { merge, tagAddress } from "./tag.js";

const STEP = 10;
const MOST_SUGGESTIONS = 1000; // that the service gives
const DESCRIBE = {
  merge: ({ tags: [into, ...others] }) => `Merged ${quoted(...others)} into ${quoted(into)}`,
  rename: ({ tags: [label, old] }) => `Renamed ${quoted(old)} to ${quoted(label)}`,
  split: ({ tags }) => `Split off ${quoted(...tags)}`,
  block: ({ tags }) => `Blocked ${quoted(...tags)}`,
  unblock: ({ tags }) => `Unblocked ${quoted(...tags)}`,
  distinct: ({ tags }) => `Kept ${quoted(...tags)} apart`,
  assign: ({ tags, document }) => `Assigned ${quoted(...tags)} to ${document}`,
  dismiss: ({ tags, document }) => `Dismissed ${quoted(...tags)} from ${document}`,
  pin: ({ query, documents }) => `Pinned ${documents.join(", ")} for ${quoted(query)}`,
  unpin: ({ query }) => `Unpinned ${quoted(query)}`,
  list: ({ tags }) => `Imported a list: ${tags}`,
};
const describe = (rule) => DESCRIBE[rule.kind]?.(rule) ?? `${rule.kind} ${quoted(...rule.tags)}`;

const readSuggestions = source((top) => get("/vocabulary/suggestions", { top }), { lingers: true });
const readRules = source(async () =>
  (await get("/vocabulary/rules")).rules.toReversed().map((rule) => ({ ...rule, text: describe(rule) })),
);
const followSearch = following("edit", { edits: null });

export function suggestionsCard(state) {
  const length = Math.min(counter(state, "merges", STEP), MOST_SUGGESTIONS);
  const list = ({ suggestions }) => [
    h("ul.rows", suggestions.slice(0, length).map(suggestion)),
    !suggestions.length && h("p.quiet", "The model finds no tags alike."),
    suggestions.length > length && showMore("merges", 2 * length),
  ];
  return card("Suggested merges", loaded(readSuggestions(Math.min(length + 1, MOST_SUGGESTIONS)), list));
}

function suggestion({ tag, into }) {
  const link = (one) => h("a", { href: tagAddress(one) }, one.label);
  const dismiss = async () => {
    const { rule } = await post("/vocabulary/suggestions/dismiss", { tags: [tag.slug, into.slug] });
    return { rule, text: `Kept ${quoted(tag.label, into.label)} apart.` };
  };
  return h(
    "li.between",
    { key: `${tag.slug} ${into.slug}` },
    h("span", link(tag), " → ", link(into)),
    h(
      "span.buttons",
      action("button.small", "Merge", () => merge(tag, into)),
      action("button.small", "Dismiss", dismiss),
    ),
  );
}

export function rulesCard(state) {
  const [length, wanted] = [counter(state, "edits", STEP), state.get("edit") ?? ""];
  const finder = { type: "search", placeholder: "Find an edit", "aria-label": "Find an edit" };
  const list = (rules) => {
    if (!rules.length)
      return h("p.quiet", "Choose a tag to merge, rename or block it. Every edit can be undone here.");
    const found = rules.filter(({ text }) => text.toLowerCase().includes(wanted.toLowerCase()));
    return [
      (rules.length > STEP || wanted) && h("input", { ...finder, oninput: followSearch, ".value": wanted }),
      h("ul.rows", found.slice(0, length).map(rule)),
      !found.length && h("p.quiet", `None of the ${counted(rules.length, "edit")} has that.`),
      found.length > length && showMore("edits", 3 * length, `Show more of ${number(found.length)}`),
    ];
  };
  return card("Edits in force", loaded(readRules(), list));
}

const rule = ({ id, at, text }) =>
  h(
    "li.between",
    { key: id },
    h("div", text, h("p.quiet", moment(at))),
    action("button.small", "Undo", () => undo(id, `Undone: ${text}.`)),
  );
