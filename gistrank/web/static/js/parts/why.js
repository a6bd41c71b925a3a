// Why a hit is where it is: the parts of its score, and what then moved it.

import { h } from "../dom.js";
import { percent } from "../format.js";
import { cells, dialogLink, table } from "./blocks.js";

const PARTS = {
  words: "The query's words are in it",
  meaning: "It is close in meaning",
  feedback: "It is like the best hits",
  title: "Its title has the words",
  opening: "The words come early in it",
  phrase: "The words stand together",
  tag: "It has the query as a tag",
  identifier: "It has the code as typed",
  fresh: "It is recent",
};
const DIGITS = 3;

export function why({ explanation, rank }, hits) {
  const { steps, terms } = explanation;
  return h(
    "details.why",
    h("summary", "Why here?"),
    steps.length > 0 && parts(steps),
    h("p", order(explanation, rank, hits)),
    terms.length > 0 &&
      h("details", h("summary", "Word by word"), table(["Stem", "Field", "Score", "From"], terms.map(term))),
  );
}

/** Each part is the step between two rounded running totals, so that the figures add up as they are shown. */
function parts(steps) {
  let total = 0;
  const rounded = () => Number(total.toFixed(DIGITS));
  const rows = steps
    .filter(({ score }) => score)
    .map(({ name, score }) => {
      const before = rounded();
      total += score;
      return h("tr", cells("td", [PARTS[name] ?? name, (rounded() - before).toFixed(DIGITS)]));
    });
  const sum = h("tr.sum", cells("td", ["Score", total.toFixed(DIGITS)]));
  return table(["Because", "Adds"], [...rows, sum], "table.parts");
}

function order({ pinned, relevance_rank: before, ambiguity, diversity, redundancy, resembles }, rank, hits) {
  if (pinned) return "An editor pinned it for this query.";
  const other = resembles != null && (hits.find(({ id }) => id === resembles)?.title || resembles);
  const moved = before != null && before !== rank;
  return [
    moved ? `By relevance alone it would be number ${before}. ` : "Its score puts it here. ",
    ambiguity != null &&
      diversity > 0 &&
      `The query seems ${percent(ambiguity)} ambiguous, so a diversity of ${diversity.toFixed(2)} moves repeats down. `,
    other && ["Of the hits above, it is most like ", dialogLink("doc", resembles, other)],
    other && ` (${percent(redundancy)}).`,
  ];
}

function term({ term, field, score, inputs }) {
  const from = Object.entries(inputs).map(([name, value]) => `${name} ${Number(value.toPrecision(3))}`);
  return h("tr", cells("td", [term, field, score.toFixed(2), from.join(", ")]));
}
