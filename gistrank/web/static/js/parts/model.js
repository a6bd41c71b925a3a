// The tag model: how well it does, and learning it anew.

import { absent, get, post } from "../api.js";
import { h } from "../dom.js";
import { redraw } from "../draw.js";
import { counted, number, percent } from "../format.js";
import { source } from "../source.js";
import { report } from "./act.js";
import { card, figures, loaded } from "./blocks.js";

export const readModel = source(() => get("/vocabulary/model").catch(absent));
let learning = false;

export function modelCard() {
  const read = readModel();
  const button = { "data-once": true, "aria-disabled": learning && "true", onclick: () => learn(read.data) };
  return card(
    "Tag model",
    loaded(
      read,
      (model) => (model ? summary(model) : h("p.quiet", "None has been learned yet.")),
      "div.brief.stack",
    ),
    h("p.tools", h("button", button, learning ? "Learning…" : "Learn now")),
  );
}

function summary({ model, examples, house, discovered, tested, precision, recall, corrections, notes }) {
  const measured = [
    ["Precision", percent(precision)],
    ["Recall", percent(recall)],
  ];
  return [
    figures([["House", number(house)], ["Discovered", number(discovered)], ...(tested ? measured : [])]),
    h(
      "p.quiet",
      `Model ${model} learned from ${counted(examples, "example")}`,
      tested ? `, and was tested on the newest ${number(tested)}.` : ".",
      corrections > 0 && h("b", ` It has yet to learn ${counted(corrections, "correction")}.`),
    ),
    notes.map((note) => h("p.quiet", note)),
  ];
}

async function learn(before) {
  if (learning) return;
  learning = true;
  await report(async () => {
    const after = await post("/vocabulary/learn");
    const change = (name) =>
      `${name} ${before?.tested ? `${percent(before[name])} → ` : ""}${percent(after[name])}`;
    return {
      text: `Learned model ${after.model}${after.tested ? `: ${change("precision")}, ${change("recall")}` : ""}.`,
    };
  });
  learning = false;
  redraw();
}
