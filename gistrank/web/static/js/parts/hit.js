// One hit.

import { h, marked } from "../dom.js";
import { counted, day } from "../format.js";
import { dialogLink } from "./blocks.js";
import { why } from "./why.js";

export const documentLink = (id, title) => dialogLink("doc", id, title || id);

/** A document's own address is a link only if it leads to the web: `javascript:` would run here. */
export function sourceLink(url) {
  if (!/^https?:\/\//i.test(url ?? "") || !URL.canParse(url)) return null;
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, `${new URL(url).host} ↗`);
}

export function hitItem(hit, hits, { aside, tags } = {}) {
  return h(
    "li.hit",
    { key: hit.id },
    h("span.rank", hit.rank),
    h(
      "div",
      h("div.headline", h("h2", documentLink(hit.id, hit.title)), aside),
      h("p.snippet", { dir: "auto" }, marked(hit.snippet, hit.highlights)),
      tags,
      h(
        "div.facts",
        hit.pinned && h("span.badge.new", "pinned"),
        hit.published && h("span", day(hit.published)),
        sourceLink(hit.url),
        hit.copies.length > 0 && copies(hit.copies),
        hit.explanation && why(hit, hits),
      ),
    ),
  );
}

const copies = (ids) =>
  h(
    "details.copies",
    h("summary", `+${counted(ids.length, "copy", "copies")}`),
    h(
      "ul.points",
      ids.map((id) => h("li", documentLink(id))),
    ),
  );
