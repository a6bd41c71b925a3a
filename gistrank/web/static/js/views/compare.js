// Two rankers on one query, with each hit's movement from the left list to the right.

import { get, loader } from "../api.js";
import { empty, fill, h } from "../dom.js";
import { choice, diversitySlider, searchBox, toolbar } from "../parts/controls.js";
import { hitItem } from "../parts/hit.js";

const [LEFT, RIGHT] = ["hybrid:0", "hybrid"];

export function compareView(root, status) {
  const rankers = [
    ["hybrid", "Hybrid, diversified"],
    ["hybrid:0", "Hybrid, relevance only"],
    ["hybrid:textbook", "Hybrid, textbook MMR"],
    ["semantic:0", "Meaning only"],
    ["lexical", "Words, diversified"],
    ...status.scorers.map((name) => [`${name}:0`, `Words only, ${name}`]),
    ["native", "The store's own order"],
  ];
  const [box, updateBox] = searchBox("A query to compare rankers on");
  const [tools, updateTools] = toolbar(
    diversitySlider(status.search_diversity),
    choice("Baseline", "left", rankers, LEFT),
    choice("Challenger", "right", rankers, RIGHT),
  );
  const columns = h("div.columns");
  const show = loader(columns);
  fill(root, h("h1.hidden", "Compare"), h("section.card.query", box, tools), columns);
  return (state) => {
    updateBox(state);
    updateTools(state);
    show(async () => {
      if (!state.get("q"))
        return empty(
          "See what a ranker changes",
          "Search to put two rankers side by side, and see why each hit moved.",
        );
      const ranker = [state.get("left") ?? LEFT, state.get("right") ?? RIGHT];
      const compared = await get("/compare", {
        q: state.get("q"),
        diversity: state.get("diversity"),
        ranker,
        explain: true,
      });
      const [left, right = left] = compared.rankers;
      if (!left.hits.length && !right.hits.length) return empty("Nothing found", "Try other words.");
      const kept = new Set(right.hits.map((hit) => hit.id));
      const names = new Map(rankers);
      return [
        column(left, names, "baseline", (hit) => !kept.has(hit.id) && h("span.badge", "dropped")),
        column(right, names, `${Math.round(100 * right.overlap)}% overlap`, movement),
      ];
    });
  };
}

function column({ name, hits, notes }, names, remark, badge) {
  return h(
    "section",
    h("p.summary", h("b", names.get(name) ?? name), remark),
    notes.map((note) => h("p.notice", note)),
    h(
      "ol.hits.card.brief",
      hits.map((hit) => hitItem(hit, hits, { badge: badge(hit) })),
    ),
  );
}

function movement({ movement: places, baseline_rank: before }) {
  if (places == null) return h("span.badge.new", "new");
  return (
    places !== 0 &&
    h(
      `span.badge.${places > 0 ? "up" : "down"}`,
      { title: `Number ${before} in the baseline` },
      `${places > 0 ? "↑" : "↓"} ${Math.abs(places)}`,
    )
  );
}
