// Two rankers on one query, with each hit's movement from the left list to the right.

import { get } from "../api.js";
import { h } from "../dom.js";
import { percent } from "../format.js";
import { empty, loaded } from "../parts/blocks.js";
import { choice, diversitySlider, searchBox } from "../parts/controls.js";
import { hitItem } from "../parts/hit.js";
import { source } from "../source.js";

const [LEFT, RIGHT] = ["hybrid:0", "hybrid"];
const readComparison = source((asked) => get("/compare", asked), { lingers: true });

export function compareView(state, { data: status }) {
  const rankers = [
    ["hybrid", "Hybrid, diversified"],
    ["hybrid:0", "Hybrid, relevance only"],
    ["hybrid:textbook", "Hybrid, textbook MMR"],
    ["semantic:0", "Meaning only"],
    ["lexical", "Words, diversified"],
    ...(status?.scorers ?? []).map((name) => [`${name}:0`, `Words only, ${name}`]),
    ["native", "The store's own order"],
  ];
  const ranker = [state.get("left") ?? LEFT, state.get("right") ?? RIGHT];
  const asked = { q: state.get("q"), diversity: state.get("diversity"), ranker, explain: true };
  return [
    h(
      "section.card.query",
      searchBox(state, "A query to compare rankers on", (tag) => ({ q: tag.label })),
      h(
        "div.toolbar",
        diversitySlider(state, status?.search_diversity),
        choice(state, "Baseline", "left", rankers, LEFT),
        choice(state, "Challenger", "right", rankers, RIGHT),
      ),
    ),
    asked.q?.trim()
      ? loaded(readComparison(asked), (compared) => columns(compared, new Map(rankers)), "div.columns")
      : empty(
          "See what a ranker changes",
          "Search to put two rankers side by side, and see why each hit moved.",
        ),
  ];
}

function columns({ rankers: [left, right = left] }, names) {
  if (!left.hits.length && !right.hits.length) return empty("Nothing found", "Try other words.");
  const column = ({ name, hits, notes }, remark, badge) =>
    h(
      "section",
      h("p.summary", h("b", names.get(name) ?? name), remark),
      notes.map((note) => h("p.notice", note)),
      h(
        "ol.hits.card.brief",
        hits.map((hit) => hitItem(hit, hits, { aside: badge(hit) })),
      ),
    );
  return [
    column(left, "baseline", (hit) => fate(hit, right.hits)),
    column(right, `${percent(right.overlap)} overlap`, (hit) => movement(hit, left.hits)),
  ];
}

const holderOf = (hit, others) =>
  others.find(({ id, copies }) => copies.includes(hit.id) || hit.copies.includes(id));

function fate(hit, others) {
  if (others.some(({ id }) => id === hit.id)) return null;
  const holder = holderOf(hit, others);
  return h("span.badge", holder ? `folded into no. ${holder.rank}` : "dropped");
}

function movement(hit, baseline) {
  const { movement: places, baseline_rank: before } = hit;
  if (places == null) {
    const holder = holderOf(hit, baseline);
    return holder ? h("span.badge", `copy of no. ${holder.rank}`) : h("span.badge.new", "new");
  }
  const [kind, arrow] = places > 0 ? ["up", "↑"] : ["down", "↓"];
  const title = `Number ${before} in the baseline`;
  return places !== 0 && h(`span.badge.${kind}`, { title }, `${arrow} ${Math.abs(places)}`);
}
