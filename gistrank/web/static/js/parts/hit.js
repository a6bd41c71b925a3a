// One hit, and why it is where it is.

import { h, marked, sourceLink, table } from "../dom.js";
import { counted, day } from "../format.js";
import { address } from "../state.js";

const STEPS = {
  lexical: "Words",
  similarity: "Meaning",
  relevance: "Relevance",
  support: "Support",
  redundancy: "Redundancy",
};

export const documentLink = (id, title) => h("a", { href: address({ doc: id }), dir: "auto" }, title || id);

export function hitItem(hit, hits, { badge, tags } = {}) {
  const copies =
    hit.copies.length > 0 &&
    h("span.badge", { title: hit.copies.join(", ") }, `+${counted(hit.copies.length, "copy", "copies")}`);
  return h(
    "li.hit",
    h("span.rank", hit.rank),
    h(
      "div",
      h("div.headline", h("h3", documentLink(hit.id, hit.title)), badge),
      h("p.snippet", { dir: "auto" }, marked(hit.snippet, hit.highlights)),
      tags,
      h(
        "div.facts",
        hit.published && h("span", day(hit.published)),
        sourceLink(hit.url),
        copies,
        why(hit, hits),
      ),
    ),
  );
}

function why({ explanation, rank, score }, hits) {
  if (!explanation) return null;
  const steps = Object.entries(STEPS).filter(([name]) => explanation[name] != null);
  const figures = [["Score", score], ...steps.map(([name, label]) => [label, explanation[name]])];
  const { resembles, relevance_rank: before, terms } = explanation;
  const inputs = (term) =>
    Object.entries(term.inputs).map(([name, value]) => `${name} ${Number(value.toPrecision(3))}`);
  return h(
    "details.why",
    h("summary", "Why here?"),
    h(
      "dl.figures",
      figures.map(([label, value]) => h("div", h("dt", label), h("dd", value.toFixed(2)))),
    ),
    before != null && before !== rank && h("p", `By relevance alone it would be number ${before}.`),
    resembles != null &&
      h(
        "p",
        "Of the hits above, it is most like ",
        documentLink(resembles, hits.find(({ id }) => id === resembles)?.title),
        ".",
      ),
    terms.length > 0 &&
      table(
        ["Term", "Field", "Score", "From"],
        terms.map((term) => [term.term, term.field, term.score.toFixed(2), inputs(term).join(", ")]),
      ),
  );
}
