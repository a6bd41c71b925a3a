// The assignments that the model is least sure of. One key accepts or dismisses each.

import { get } from "../api.js";
import { h } from "../dom.js";
import { percent } from "../format.js";
import { act, action, undoLast } from "../parts/act.js";
import { card, empty, loaded } from "../parts/blocks.js";
import { correct } from "../parts/document.js";
import { documentLink } from "../parts/hit.js";
import { modelCard } from "../parts/model.js";
import { origin } from "../parts/tag.js";
import { source } from "../source.js";

const KEYS = [
  ["A", "accepts the tag"],
  ["D", "dismisses it"],
  ["U", "undoes that"],
  ["↓ ↑", "move"],
];
const readDoubts = source(() => get("/vocabulary/review", { top: 20 }));

export function reviewView() {
  const list = ({ assignments }) =>
    assignments.length
      ? h("ol.card.doubts", { shown: (element) => element.firstChild.focus() }, assignments.map(doubt))
      : empty("Nothing to review", "The tags that the model is least sure of show here.");
  const keys = KEYS.map(([key, effect]) => h("li", h("kbd", key), ` ${effect}`));
  return h(
    "div.split",
    loaded(readDoubts(), list),
    h(
      "div.stack.side",
      modelCard(),
      card(
        "Does the tag fit the document?",
        h("p.quiet", "An answer changes the document at once, and teaches the next model."),
        h("ul.keys", keys),
      ),
    ),
  );
}

function doubt({ document, title, excerpt, label, slug, confidence, origin: from }) {
  const [accept, dismiss] = ["assign", "dismiss"].map((kind) => () => correct(kind, document, slug, label));
  const onkeydown = (event) => {
    const item = event.currentTarget;
    const moves = {
      arrowdown: () => item.nextSibling?.focus(),
      arrowup: () => item.previousSibling?.focus(),
    };
    const answers = { a: () => act(accept), d: () => act(dismiss), u: undoLast };
    const respond = { ...moves, ...(event.repeat ? {} : answers) }[event.key.toLowerCase()];
    if (!respond || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    respond();
  };
  return h(
    "li",
    { key: `${slug} ${document}`, tabindex: 0, onkeydown },
    h(
      "div.between",
      h("p.facts", h("b", { dir: "auto" }, label), origin(from), `${percent(confidence)} sure`),
      h(
        "span.buttons",
        action("button.small", "Accept", accept, { "aria-keyshortcuts": "a" }),
        action("button.small.danger", "Dismiss", dismiss, { "aria-keyshortcuts": "d" }),
      ),
    ),
    h("h2", documentLink(document, title)),
    h("p.quiet.excerpt", { dir: "auto" }, excerpt),
  );
}
