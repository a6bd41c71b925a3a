// The dialog that shows one document: its tags to correct, its text at the match, and the ones most like it.

import { get, path, post } from "../api.js";
import { h, marked } from "../dom.js";
import { day, quoted } from "../format.js";
import { source } from "../source.js";
import { act, action } from "./act.js";
import { dialog, loaded, section } from "./blocks.js";
import { combobox } from "./combobox.js";
import { submitted } from "./controls.js";
import { documentLink, sourceLink } from "./hit.js";
import { portalTag } from "./tag.js";

const readDocument = source(async ({ id, q }) => {
  // Without its match, the document opens at its start.
  const search = q && get("/search", { q, filter: `id=${id}`, top: 1 }).catch(() => null);
  const [found, page] = await Promise.all([get(path`/documents/${id}/enrichment`), search]);
  return { ...found, text: withMatch(found.text, page?.hits?.[0]) };
});
const readRelated = source((id) => get(path`/documents/${id}/related`, { top: 5 }));

/** `kind` is "assign" or "dismiss". */
export async function correct(kind, document, name, label = name) {
  const { rule } = await post(`/vocabulary/${kind}`, { document, tags: [name] });
  return { rule, text: `${kind === "assign" ? "Assigned" : "Dismissed"} ${quoted(label)}.` };
}

export const documentDialog = (state) =>
  dialog(state, "doc", (id) => {
    const read = readDocument({ id, q: state.get("q") });
    return [read.data?.title || id, loaded(read, article, "article.stack")];
  });

function article({ id, text, lang, url, published, portal_tags: tags, key_sentences: sentences }) {
  const points = (items) =>
    h(
      "ul.points",
      items.map((item) => h("li", item)),
    );
  const related = ({ hits }) =>
    hits.length ? points(hits.map((hit) => documentLink(hit.id, hit.title))) : h("p.quiet", "None.");
  return [
    h("div.facts", h("code", id), published && h("span", day(published)), sourceLink(url)),
    section("Tags", tagEditor(id, tags)),
    sentences.length > 0 && section("Key sentences", points(sentences)),
    section("Text", h("p.prose", { lang, dir: "auto" }, text)),
    section("Related", loaded(readRelated(id), related)),
  ];
}

function tagEditor(id, tags) {
  const remove = ({ slug, label }) =>
    action("button", "×", () => correct("dismiss", id, slug, label), { "aria-label": `Remove ${label}` });
  const add = (form) => act(() => correct("assign", id, form.tag.value).then((done) => (form.reset(), done)));
  return [
    h(
      "ul.chips",
      tags.map((tag) => portalTag(tag, remove(tag))),
    ),
    h(
      "form.inline",
      { onsubmit: submitted(add) },
      combobox("Add a tag", { name: "tag", required: true, placeholder: "Add a tag" }),
      action("button", "Add"),
    ),
  ];
}

/** The text with the hit's snippet marked. A snippet has single spaces, and an ellipsis where it is cut. */
function withMatch(text, hit) {
  if (!hit?.highlights.length) return text;
  const pieces = marked(hit.snippet, hit.highlights, (word) => word);
  pieces[0] = pieces[0].replace(/^… /, "");
  pieces.push(pieces.pop().replace(/ …$/, ""));
  const group = (piece) => `(${piece.replace(/[^\p{L}\p{N} ]/gu, escaped).replaceAll(" ", "\\s+")})`;
  const found = new RegExp(pieces.map(group).join(""), "u").exec(text);
  if (!found) return text;
  const words = found.slice(1).map((piece, place) => (place % 2 ? h("mark", piece) : piece));
  return [
    text.slice(0, found.index),
    h("span.match", { shown: bringIntoView }, words),
    text.slice(found.index + found[0].length),
  ];
}

const escaped = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;

function bringIntoView(match) {
  const edge = match.closest(".body").getBoundingClientRect().bottom;
  if (match.querySelector("mark").getBoundingClientRect().bottom > edge)
    match.scrollIntoView({ block: "center" });
}
