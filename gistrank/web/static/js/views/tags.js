// Browse the tags; beside them one tag, the model, suggested merges and the edits in force.

import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, number, percent } from "../format.js";
import { cells, empty, loaded, pager, pastTheEnd, table } from "../parts/blocks.js";
import { choice, following } from "../parts/controls.js";
import { modelCard, readModel } from "../parts/model.js";
import { rulesCard, suggestionsCard } from "../parts/rules.js";
import { origin, tagAddress, tagPanel } from "../parts/tag.js";
import { source } from "../source.js";
import { counter } from "../state.js";

const PAGE = 50;
const LISTS = [
  ["published", "Published"],
  ["all", "All"],
  ["blocked", "Blocked"],
];
const ORIGINS = [
  ["any", "Any"],
  ["house", "House"],
  ["discovered", "Discovered"],
];
const readTags = source(async (asked) => ({ ...(await get("/tags", asked)), asked }), { lingers: true });
const followQuery = following("q");

export function tagsView(state) {
  const scores = new Map(readModel().data?.scores.map((score) => [score.slug, score]));
  const scoreOf = (tag) => scores.get(tag.slug);
  const read = readTags({
    q: state.get("q"),
    origin: state.get("origin"),
    blocked: state.get("show") === "blocked",
    min_count: state.get("show") === "all" ? 1 : null,
    top: PAGE,
    offset: (counter(state, "page", 1) - 1) * PAGE,
  });
  const input = { type: "search", placeholder: "Any of its words", maxlength: 200, autocomplete: "off" };
  const tools = h(
    "div.toolbar",
    h(
      "label.field.wide",
      h("span", "Find a tag"),
      h("input", { ...input, oninput: followQuery, ".value": state.get("q") ?? "" }),
    ),
    choice(state, "Show", "show", LISTS),
    choice(state, "Origin", "origin", ORIGINS),
  );
  return h(
    "div.split",
    h(
      "section.card.padded.stack",
      { "aria-label": "All tags" },
      tools,
      loaded(read, (found) => listed(found, state.get("slug"), scoreOf)),
    ),
    h(
      "div.stack.side",
      state.has("slug")
        ? tagPanel(state.get("slug"), scoreOf)
        : [modelCard(), suggestionsCard(state), rulesCard(state)],
    ),
  );
}

function listed({ tags, total, asked }, open, scoreOf) {
  const page = asked.offset / PAGE + 1;
  if (!tags.length) return total ? pastTheEnd(page, total, PAGE) : empty("No tags", whyNone(asked));
  const measured = tags.some(scoreOf);
  const row = (tag) => {
    const score = scoreOf(tag);
    const link = h(
      "a",
      { href: tagAddress(tag), "aria-current": tag.slug === open && "true", dir: "auto" },
      tag.label,
    );
    return h(
      "tr",
      { key: tag.slug },
      cells("td", [link, origin(tag.origin), number(tag.count)]),
      measured && cells("td", [score && percent(score.precision), score && percent(score.recall)]),
    );
  };
  const headers = ["Tag", "Origin", "Documents", ...(measured ? ["Precision", "Recall"] : [])];
  return [
    h("p.summary", { role: "status" }, counted(total, "tag")),
    table(headers, tags.map(row), "table.tags"),
    pager(page, asked.offset + PAGE < total),
  ];
}

function whyNone({ q, origin, blocked }) {
  if (q || origin) return "None in this list fits.";
  return blocked ? "None is blocked." : "A tag is published once several documents have it.";
}
