// The dialog that shows one document, with the ones most like it.

import { get, loader } from "../api.js";
import { h, sourceLink } from "../dom.js";
import { day } from "../format.js";
import { address, current, fresh, go } from "../state.js";
import { documentLink } from "./hit.js";

const MOST_CHARACTERS = 20_000;
const dialog = document.getElementById("document");
const content = h("article.stack");
const show = loader(content);

dialog.append(h("button.close", { "aria-label": "Close", onclick: () => dialog.close() }, "×"), content);
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => current().has("doc") && go(address({ doc: null })));

export function showDocument(id) {
  if (id == null) return dialog.close();
  content.replaceChildren();
  if (!dialog.open) dialog.showModal();
  const path = `/documents/${encodeURIComponent(id)}`;
  show(async () =>
    article(...(await Promise.all([get(`${path}/enrichment`), get(`${path}/related`, { top: 5 })]))),
  );
}

function article({ id, title, text, lang, url, published, tags, key_sentences: sentences }, related) {
  const section = (heading, items) =>
    items.length > 0 &&
    h(
      "section",
      h("h3.label", heading),
      h(
        "ul.points",
        items.map((item) => h("li", item)),
      ),
    );
  return [
    h("h2", { dir: "auto" }, title || id),
    h("div.facts", h("span", id), published && h("span", day(published)), sourceLink(url)),
    h(
      "p.chips",
      tags.map((tag) => h("a.chip", { href: fresh({ tag }) }, tag)),
    ),
    section("Key sentences", sentences),
    h(
      "section",
      h("h3.label", "Text"),
      h(
        "p.prose",
        { lang, dir: "auto" },
        text.slice(0, MOST_CHARACTERS),
        text.length > MOST_CHARACTERS && " …",
      ),
    ),
    section(
      "Related",
      related.hits.map((hit) => documentLink(hit.id, hit.title)),
    ),
  ];
}
