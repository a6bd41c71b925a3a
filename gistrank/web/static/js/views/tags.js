// Browse the published tags; beside them one tag, or else suggested merges and the edits in force.

import { get, loader } from "../api.js";
import { empty, fill, h } from "../dom.js";
import { moment, number } from "../format.js";
import { act } from "../parts/act.js";
import { choice, settled } from "../parts/controls.js";
import { merge, tagAddress, tagPanel, tagPath } from "../parts/tag.js";
import { address, go } from "../state.js";

const STEP = 60;
const MOST_RULES = 20;

export function tagsView(root) {
  const input = h("input", {
    type: "search",
    placeholder: "The start of a tag",
    maxlength: 200,
    autocomplete: "off",
  });
  input.addEventListener(
    "input",
    settled(() => input.isConnected && go(address({ q: input.value, top: null }), { replace: true })),
  );
  const [which, updateWhich] = choice("Show", "show", [
    ["published", "Published"],
    ["all", "All"],
    ["blocked", "Blocked"],
  ]);
  const [list, side] = [h("div"), h("div.stack.side")];
  const [showList, showSide] = [loader(list), loader(side)];
  const tools = h("div.toolbar", h("label.field.wide", h("span", "Find a tag"), input), which);
  fill(root, h("h1.hidden", "Tags"), h("div.split", h("section.card.padded.stack", tools, list), side));
  return (state) => {
    if (document.activeElement !== input) input.value = state.get("q") ?? "";
    updateWhich(state);
    showList(() => listed(state));
    showSide(async () => (state.has("slug") ? tagPanel(await get(tagPath(state.get("slug")))) : overview()));
  };
}

async function listed(state) {
  const [q, show, top] = [state.get("q"), state.get("show"), Number(state.get("top") ?? STEP)];
  const { tags } = await (q
    ? get("/suggest", { q, top })
    : get("/tags", { top, blocked: show === "blocked", min_count: show === "all" ? 1 : null }));
  if (!tags.length)
    return empty(
      "No tags",
      show === "blocked" ? "None is blocked." : "A tag is published once several documents have it.",
    );
  const item = (tag) =>
    h(
      "li",
      h(
        "a",
        { href: tagAddress(tag), "aria-current": tag.slug === state.get("slug") && "true" },
        h("span", tag.label),
        h("span.count", number(tag.count)),
      ),
    );
  return [
    h("ul.tags", tags.map(item)),
    tags.length === top && h("p.pager", h("a.button", { href: address({ top: top + STEP }) }, "Show more")),
  ];
}

async function overview() {
  const [{ suggestions }, { rules }] = await Promise.all([
    get("/vocabulary/suggestions", { top: 6 }),
    get("/vocabulary/rules"),
  ]);
  const card = (heading, items, none) =>
    h("section.card.padded", h("h2.label", heading), items.length ? h("ul.rows", items) : h("p.quiet", none));
  const link = (tag) => h("a", { href: tagAddress(tag) }, tag.label);
  const suggestion = ({ tag, into }) =>
    h(
      "li.between",
      h("span", link(tag), " → ", link(into)),
      h("button", { onclick: () => merge(tag, into.slug) }, "Merge"),
    );
  const rule = ({ id, at, kind, tags }) =>
    h(
      "li.between",
      h("div", h("span.badge", kind), " ", tags.toReversed().join(" → "), h("p.quiet", moment(at))),
      h(
        "button",
        { onclick: () => act("DELETE", `/vocabulary/rules/${id}`, undefined, () => `Undid the ${kind}.`) },
        "Undo",
      ),
    );
  return [
    card("Suggested merges", suggestions.map(suggestion), "The model finds no tags alike."),
    card(
      "Edits in force",
      rules.toReversed().slice(0, MOST_RULES).map(rule),
      "Choose a tag to merge, rename or block it. Every edit can be undone here.",
    ),
  ];
}
