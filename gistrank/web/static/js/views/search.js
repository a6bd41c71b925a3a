// Search, with tag facets and the diversity slider. With no query it shows the newest documents.

import { get, loader } from "../api.js";
import { empty, fill, h } from "../dom.js";
import { counted, number } from "../format.js";
import { choice, diversitySlider, searchBox, toolbar } from "../parts/controls.js";
import { hitItem } from "../parts/hit.js";
import { address } from "../state.js";

const FACETS = 14;
const TAGS_A_HIT = 5;
const PASSED_ON = ["q", "mode", "scorer", "diversity", "sort", "page", "tag", "filter", "since", "until"];

export function searchView(root, status) {
  const [box, updateBox] = searchBox('Words, or "a phrase"');
  const [tools, updateTools] = toolbar(
    diversitySlider(status.search_diversity),
    choice("Match", "mode", [
      ["hybrid", "Hybrid"],
      ["lexical", "Words"],
      ["semantic", "Meaning"],
    ]),
    choice(
      "Scorer",
      "scorer",
      status.scorers.map((name) => [name, name]),
      status.scorer,
    ),
    choice("Sort", "sort", [
      ["relevance", "Relevance"],
      ["date", "Newest"],
    ]),
  );
  const results = h("div.results");
  const show = loader(results);
  fill(root, h("h1.hidden", "Search"), h("section.card.query", box, tools), results);
  return (state) => {
    updateBox(state);
    updateTools(state);
    const asked = Object.fromEntries(PASSED_ON.map((name) => [name, state.getAll(name)]));
    const browsing = !state.get("q")?.trim();
    const more = { facets: FACETS, ...(browsing ? { sort: "date" } : { explain: true }) };
    show(async () => found(await get("/search", { ...asked, ...more }), state, browsing));
  };
}

function found(page, state, browsing) {
  const chosen = state.getAll("tag");
  const toggle = (tag) =>
    address({
      tag: chosen.includes(tag) ? chosen.filter((other) => other !== tag) : [...chosen, tag],
      page: null,
    });
  const facet = (tag) =>
    h(
      "li",
      h(
        "a",
        { href: toggle(tag.label), "aria-current": chosen.includes(tag.label) && "true" },
        h("span", tag.label),
        h("span.count", number(tag.count)),
      ),
    );
  const chips = (hit) =>
    h(
      "p.chips",
      hit.tags.slice(0, TAGS_A_HIT).map((tag) => h("a.chip", { href: toggle(tag) }, tag)),
    );
  return [
    h(
      "section.found",
      { "aria-label": "Results" },
      h(
        "p.summary",
        h(
          "span",
          { role: "status" },
          browsing ? `${counted(page.total, "document")}, newest first` : counted(page.total, "result"),
        ),
        chosen.map((tag) =>
          h("a.chip.chosen", { href: toggle(tag), "aria-label": `Remove the tag ${tag}` }, tag, " ×"),
        ),
      ),
      page.notes.map((note) => h("p.notice", note)),
      page.suggestion &&
        h(
          "p.notice",
          "Did you mean ",
          h("a", { href: address({ q: page.suggestion, page: null }) }, page.suggestion),
          "?",
        ),
      page.hits.length
        ? h(
            "ol.hits.card",
            page.hits.map((hit) => hitItem(hit, page.hits, { tags: chips(hit) })),
          )
        : nothing(state, browsing),
      pager(Number(state.get("page") ?? 1), page.more),
    ),
    page.facets.length > 0 &&
      h(
        "aside.facets",
        { "aria-label": "Filter by tag" },
        h("h2.label", "Tags"),
        h("ul", page.facets.map(facet)),
      ),
  ];
}

function nothing(state, browsing) {
  return browsing && !state.size
    ? empty(
        "The index is empty",
        "Add documents with ",
        h("code", "gistrank ingest"),
        ", or send them to ",
        h("code", "/documents"),
        ".",
      )
    : empty("Nothing found", "Try other words, or fewer tags.");
}

function pager(page, more) {
  const link = (to, text) =>
    h("a.button", { href: address({ page: to > 1 ? to : null }), onclick: () => scrollTo(0, 0) }, text);
  return (
    (page > 1 || more) &&
    h(
      "nav.pager",
      { "aria-label": "Pages" },
      page > 1 && link(page - 1, "← Previous"),
      h("span.quiet", `Page ${page}`),
      more && link(page + 1, "Next →"),
    )
  );
}
