// Small pieces that several views share.

import { h } from "../dom.js";
import { focus } from "../draw.js";
import { number } from "../format.js";
import { reload } from "../source.js";
import { address, closeDialog } from "../state.js";
import { toast } from "./act.js";

export const empty = (title, ...text) => h("div.empty", h("h2", title), h("p", text));
export const card = (heading, ...content) => h("section.card.padded", h("h2.label", heading), content);
export const section = (heading, ...content) => h("section", h("h3.label", heading), content);

export const problem = (error) =>
  error &&
  h(
    "div.notice.error.between",
    h("p", { role: "alert" }, error.message),
    error.status !== 400 && error.status !== 404 && h("button", { onclick: reload }, "Try again"),
  );

/** What a source has read: `content(data)`, under its error if it has one. */
export const loaded = ({ data, error, busy }, content, selector = "div") =>
  h(selector, { "aria-busy": String(Boolean(busy)) }, problem(error), data !== undefined && content(data));

export const figures = (pairs, selector = "dl.figures") =>
  h(
    selector,
    pairs.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );

export const cells = (tag, values) => values.map((value) => h(tag, value));

/** `rows` are `tr`s. */
export const table = (headers, rows, selector = "table") =>
  h(selector, h("thead", h("tr", cells("th", headers))), h("tbody", rows));

/** For a link that gives its section another list: the focus and the view move to the section's start. */
export function toStart(event) {
  const list = event.target.closest("section");
  focus(list);
  if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
}

export function pager(page, more) {
  const link = (to, text) =>
    h("a.button", { key: text, href: address({ page: to > 1 ? to : null }), onclick: toStart }, text);
  return (
    (page > 1 || more) &&
    h(
      "nav.pager",
      { "aria-label": "Pages" },
      page > 1 && link(page - 1, "← Previous"),
      h("span.quiet", `Page ${number(page)}`),
      more && link(page + 1, "Next →"),
    )
  );
}

export function pastTheEnd(page, total, size) {
  const last = Math.ceil(total / size);
  const link = h("a", { href: address({ page: last > 1 ? last : null }) }, `Go to the last, page ${last}`);
  return empty(`There is no page ${page}`, link);
}

/** Lengthens a list whose length is the address's parameter `name`. */
export const showMore = (name, length, text = "Show more") =>
  h("p.pager", h("a.button", { href: address({ [name]: length }), "data-replace": true }, text));

export const dialogLink = (name, id, ...content) =>
  h("a", { href: address({ [name]: id }), "aria-haspopup": "dialog", dir: "auto" }, content);

/** It is open while the address has the parameter `name`. `describe(id)` gives its title and content. */
export function dialog(state, name, describe) {
  const id = state.get(name);
  const [title, content] = id == null ? [] : describe(id);
  const close = () => closeDialog(name);
  return h(
    "dialog.panel",
    {
      id: name,
      "aria-labelledby": id != null && `${name}-title`,
      drawn: (element) => (id == null ? element.close() : element.open || element.showModal()),
      oncancel: (event) => (event.preventDefault(), close()),
      onmousedown: (event) => event.target === event.currentTarget && close(),
    },
    id != null && [
      h(
        "div.top.between",
        h("h2", { id: `${name}-title`, dir: "auto" }, title),
        h("button.close", { "aria-label": "Close", onclick: close }, "×"),
      ),
      h("div.body", { key: id, tabindex: 0, autofocus: true }, content),
      toast(true),
    ],
  );
}
