// One tag, with the editors' tools. An edit names the tag's revision, so one that has changed is refused.

import { asked, get, path, post } from "../api.js";
import { h } from "../dom.js";
import { focus } from "../draw.js";
import { counted, percent, quoted } from "../format.js";
import { source } from "../source.js";
import { address, current, fresh, go } from "../state.js";
import { act, action } from "./act.js";
import { figures, loaded, section } from "./blocks.js";
import { combobox } from "./combobox.js";
import { submitted } from "./controls.js";

const readTag = source((slug) => get(path`/tags/${slug}`));

export const tagAddress = (tag) => address({ slug: tag.slug });
export const origin = (name) => h(name === "discovered" ? "span.badge" : "span.badge.new", name);

/** A document's tag, with where it comes from and how sure the model is. */
export const portalTag = ({ label, slug, origin, confidence }, tool) =>
  h(
    "li.chip",
    { key: slug },
    h("a", { href: fresh({ tag: label }), dir: "auto" }, label),
    h("span.source", origin, origin !== "editor" && ` ${percent(confidence)}`),
    tool,
  );

/** `describe(tag that results)` gives the message. An open panel moves to that tag. */
async function edit(name, kind, revisions, body, describe) {
  const tag = await post(asked(path`/tags/${name}/${kind}`, revisions), body);
  if (current().has("slug") && kind !== "split") go(tagAddress(tag), { replace: true });
  return { rule: tag.rule, text: describe(tag) };
}

/** `into` is a tag, or just `{ slug }` with a typed name. */
export const merge = ({ slug, label, revision }, into) =>
  edit(
    slug,
    "merge",
    { revision, into_revision: into.revision },
    { into: into.slug },
    (kept) => `Merged ${quoted(label)} into ${quoted(kept.label)}.`,
  );

export function tagPanel(slug, scoreOf) {
  const read = readTag(slug);
  const backToList = () => document.querySelector(".tags [aria-current]")?.focus({ preventScroll: true });
  const close = { href: address({ slug: null }), "aria-label": "Close", onclick: backToList };
  return h(
    "section.card.padded.stack.sheet",
    { key: slug, "aria-label": "Tag", shown: focus },
    h("div.between", h("h2", { dir: "auto" }, read.data?.label ?? slug), h("a.button.close", close, "×")),
    loaded(read, (tag) => details(tag, slug, scoreOf(tag)), "div.stack"),
  );
}

function details(tag, opened, score) {
  const { slug, label, count, aliases, splittable, blocked, related, revision } = tag;
  const change = (kind, body, text, name = slug) => edit(name, kind, { revision }, body, () => text);
  const chips = (heading, items) => items.length > 0 && section(heading, h("p.chips", items));
  const split = (name) => {
    const about = { "aria-label": `Split off ${name}`, title: "Split off" };
    return action("button", "×", () => change("split", {}, `Split off ${quoted(name)}.`, name), about);
  };
  const rename = (to) => change("rename", { label: to }, `Renamed ${quoted(label)} to ${quoted(to)}.`);
  const input = { name: "text", required: true, autocomplete: "off" };
  return [
    opened !== slug && h("p.notice", `${quoted(opened)} now leads to this tag.`),
    h(
      "div.facts",
      h("code", slug),
      origin(tag.origin),
      blocked
        ? h("span.badge.down", "blocked")
        : h("a", { href: fresh({ tag: label }) }, counted(count, "document")),
    ),
    score && measures(score),
    chips(
      "Also written",
      aliases.map((name) => h("span.chip", { key: name }, name, splittable.includes(name) && split(name))),
    ),
    chips(
      "Related",
      related.map((other) => h("a.chip", { key: other.slug, href: tagAddress(other) }, other.label)),
    ),
    !blocked && [
      form("Merge into", combobox("Merge into", { ...input, placeholder: "Another tag" }), "Merge", (into) =>
        merge(tag, { slug: into }),
      ),
      form("New label", h("input", { ...input, "aria-label": "New label", value: label }), "Rename", rename),
    ],
    h(
      "p",
      blocked
        ? action("button", "Unblock", () => change("unblock", {}, `Unblocked ${quoted(label)}.`))
        : action("button.danger", "Block", () => change("block", {}, `Blocked ${quoted(label)}.`)),
    ),
  ];
}

const measures = (score) => [
  figures([
    ["Precision", percent(score.precision)],
    ["Recall", percent(score.recall)],
    ["Examples", score.examples],
  ]),
  h(
    "p.quiet",
    `Tested on the newest examples, the model gave it to ${score.given} and editors to ${score.true}. `,
    `They agreed on ${score.right}.`,
  ),
];

function form(label, input, button, change) {
  const submit = (form) => act(() => change(form.text.value).then((done) => (form.reset(), done)));
  return h(
    "form.inline",
    { onsubmit: submitted(submit) },
    h("div.field", h("span", label), input),
    action("button", button),
  );
}
