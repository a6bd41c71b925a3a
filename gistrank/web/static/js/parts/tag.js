// One tag, with the editors' tools.

import { h } from "../dom.js";
import { counted } from "../format.js";
import { address, fresh } from "../state.js";
import { act } from "./act.js";
import { completions } from "./controls.js";

export const tagPath = (name) => `/tags/${encodeURIComponent(name)}`;
export const tagAddress = (tag) => address({ slug: tag.slug });

/** Edit the tag called `name`, then show the tag that results. */
export function edit(name, action, body, message) {
  return act("POST", `${tagPath(name)}/${action}`, body, (tag) => {
    history.replaceState(null, "", tagAddress(tag));
    return message(tag);
  });
}

export const merge = (tag, into) =>
  edit(tag.slug, "merge", { into }, (kept) => `Merged “${tag.label}” into “${kept.label}”.`);

export function tagPanel(tag) {
  const { slug, label, count, aliases, blocked, related } = tag;
  const section = (heading, chips) =>
    chips.length > 0 && h("div", h("h3.label", heading), h("p.chips", chips));
  const alias = (name) =>
    h(
      "span.chip",
      name,
      h(
        "button",
        {
          "aria-label": `Split off ${name}`,
          title: "Split off",
          onclick: () => edit(name, "split", {}, () => `Split off “${name}”.`),
        },
        "×",
      ),
    );
  const [action, button, past] = blocked
    ? ["unblock", "Unblock", "Unblocked"]
    : ["block", "Block", "Blocked"];
  return h(
    "section.card.padded.stack",
    { "aria-label": "Tag" },
    h(
      "div.between",
      h("h2", { dir: "auto" }, label),
      h("a.button.close", { href: address({ slug: null }), "aria-label": "Close" }, "×"),
    ),
    h(
      "div.facts",
      h("code", slug),
      blocked
        ? h("span.badge.down", "blocked")
        : h("a", { href: fresh({ tag: label }) }, counted(count, "document")),
    ),
    section("Also written", aliases.map(alias)),
    section(
      "Related",
      related.map((other) => h("a.chip", { href: tagAddress(other) }, other.label)),
    ),
    !blocked &&
      form("Merge into", "Merge", { placeholder: "Another tag" }, (into) => merge(tag, into), completions),
    !blocked &&
      form("New label", "Rename", { value: label }, (to) =>
        edit(slug, "rename", { label: to }, () => `Renamed “${label}” to “${to}”.`),
      ),
    h(
      "p",
      h(
        blocked ? "button" : "button.danger",
        { onclick: () => edit(slug, action, {}, () => `${past} “${label}”.`) },
        button,
      ),
    ),
  );
}

function form(label, button, attributes, submit, helper) {
  const input = h("input", { required: true, autocomplete: "off", ...attributes });
  const onsubmit = (event) => {
    event.preventDefault();
    submit(input.value);
  };
  return h(
    "form.inline",
    { onsubmit },
    h("label.field", h("span", label), input),
    helper?.(input),
    h("button", button),
  );
}
