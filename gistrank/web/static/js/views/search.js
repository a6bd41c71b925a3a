// Search, with facets and the diversity slider. With no query it shows the newest documents.

import { get, post } from "../api.js";
import { h } from "../dom.js";
import { counted, quoted } from "../format.js";
import { action } from "../parts/act.js";
import { empty, loaded, pager, pastTheEnd, toStart } from "../parts/blocks.js";
import { choice, diversitySlider, searchBox } from "../parts/controls.js";
import { chosenTags, facets, filterChips, tagToggle } from "../parts/facets.js";
import { hitItem } from "../parts/hit.js";
import { source } from "../source.js";
import { address, counter } from "../state.js";

const [HITS, FACETS, TAGS_A_HIT] = [10, 10, 5];
const NARROWING = ["tag", "filter", "since", "until"];
const PASSED_ON = ["q", "mode", "scorer", "diversity", "sort", "fresh", "as_typed", "facet_by", ...NARROWING];
const MODES = [
  ["hybrid", "Hybrid"],
  ["lexical", "Words"],
  ["semantic", "Meaning"],
];
const SORTS = [
  ["relevance", "Relevance"],
  ["date", "Newest"],
  ["published", "Oldest"],
];

const isEmptyIndex = ({ total, asked }) =>
  !total && !asked.q && NARROWING.every((name) => !asked[name].length);
const readKeys = source(() => get("/facets"));
const readPage = source(async (asked) => ({ ...(await get("/search", asked)), asked }), {
  lingers: true,
  follows: isEmptyIndex,
});

export function searchView(state, { data: status }) {
  const chosen = chosenTags(state);
  const keys = readKeys();
  const read = keys.busy ? keys : readPage(request(state, keys.data?.keys ?? []));
  const scorers = status?.scorers.map((name) => [name, name]) ?? [];
  const chooseTag = ({ label }) => ({ q: null, tag: [...new Set([...state.getAll("tag"), label])] });
  return [
    h(
      "section.card.query",
      searchBox(state, 'Words, "a phrase", or -unwanted', chooseTag),
      h(
        "div.toolbar",
        diversitySlider(state, status?.search_diversity),
        choice(state, "Match", "mode", MODES),
        choice(state, "Scorer", "scorer", scorers, status?.scorer),
        choice(state, "Sort", "sort", SORTS),
      ),
    ),
    h(
      "div.results",
      h(
        "section.found",
        { "aria-label": "Results" },
        h(
          "p.summary",
          h("span", { role: "status" }, read.data && total(read.data)),
          filterChips(state, chosen),
        ),
        loaded(read, (page) => found(page, chosen)),
      ),
      facets(state, chosen, read.data),
    ),
  ];
}

function request(state, keys) {
  const given = Object.fromEntries(PASSED_ON.map((name) => [name, state.getAll(name)]));
  const q = state.get("q")?.trim() ? state.get("q") : "";
  const sort = state.get("sort") ?? "relevance";
  return {
    ...given,
    q,
    top: HITS,
    page: counter(state, "page", 1),
    sort: !q && sort === "relevance" ? "date" : sort,
    fresh: q ? given.fresh : null,
    explain: Boolean(q),
    facets: FACETS,
    facet_by: [...given.facet_by, ...keys],
  };
}

function total({ total, exact, asked }) {
  const count = counted(total, asked.q ? "result" : "document");
  return (exact === false ? `At least ${count}` : count) + (asked.sort === "date" ? ", newest first" : "");
}

function found(page, chosen) {
  const { hits, notes, suggestion, asked } = page;
  const asTyped = h("a", { href: address({ as_typed: true, page: null }) }, "Search as typed");
  const tags = (hit) =>
    h(
      "p.chips",
      hit.tags
        .slice(0, TAGS_A_HIT)
        .map((tag) => h("a.chip", { key: tag, onclick: toStart, ...tagToggle(chosen, tag) }, tag)),
    );
  const item = (hit) =>
    hitItem(hit, hits, { tags: tags(hit), aside: asked.sort === "relevance" && pinButton(hit, asked.q) });
  return [
    notes.map((note) =>
      h("p.notice", note, suggestion && note.includes(quoted(suggestion)) && [" ", asTyped]),
    ),
    hits.length ? [h("ol.hits.card", hits.map(item)), pager(asked.page, page.more)] : nothing(page),
  ];
}

function pinButton({ id, title, pinned }, query) {
  const name = title || id;
  const change = async () => {
    const others = (await get("/vocabulary/pin", { query })).documents.filter((other) => other !== id);
    const documents = pinned ? others : [...others, id];
    const { rule } = await (documents.length
      ? post("/vocabulary/pin", { query, documents })
      : post("/vocabulary/unpin", { query }));
    return { rule, text: `${pinned ? "Unpinned" : "Pinned"} ${quoted(name)} for ${quoted(query)}.` };
  };
  const label = pinned ? "Unpin" : "Pin";
  return action("button.small", label, change, { "aria-label": `${label} ${name}` });
}

function nothing(page) {
  if (page.total) return pastTheEnd(page.asked.page, page.total, HITS);
  if (!isEmptyIndex(page)) return empty("Nothing found", "Try other words, or fewer filters.");
  const ways = [h("code", "gistrank ingest"), ", or send them to ", h("code", "/documents")];
  return empty("The index is empty", "Add documents with ", ways, ".");
}
