// Building elements. A string only ever becomes a text node, so users' text cannot become markup.

/** `h("a.chip", { href }, "text")`. Attributes that are false or null, and such children, are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
    }
  }
  element.append(...present(children));
  return element;
}

/** Replace the children. The keyboard's focus stays on the same control, or else on the container. */
export function fill(container, ...children) {
  const focused = container.contains(document.activeElement) && document.activeElement;
  container.replaceChildren(...present(children));
  if (!focused || focused === container) return;
  const same = (other) => other.textContent === focused.textContent;
  const successor = [...container.querySelectorAll(focused.tagName)].find(same);
  if (!successor) container.tabIndex = -1;
  (successor ?? container).focus({ preventScroll: true });
}

/** The text with each `[start, end, ...rest]` wrapped by `wrap(piece, ...rest)`. Offsets count code points. */
export function marked(text, spans, wrap = (piece) => h("mark", piece)) {
  const points = [...text];
  const pieces = [];
  let at = 0;
  for (const [start, end, ...rest] of spans.toSorted((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (start < at) continue;
    pieces.push(points.slice(at, start).join(""), wrap(points.slice(start, end).join(""), ...rest));
    at = end;
  }
  return [...pieces, points.slice(at).join("")];
}

/** A document's own address is a link only if it leads to the web: `javascript:` would run here. */
export function sourceLink(url) {
  if (!/^https?:\/\//i.test(url ?? "") || !URL.canParse(url)) return null;
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, `${new URL(url).host} ↗`);
}

export function table(headers, rows) {
  const cells = (tag, values) =>
    h(
      "tr",
      values.map((value) => h(tag, value)),
    );
  return h(
    "div.scroll",
    h(
      "table",
      h("thead", cells("th", headers)),
      h(
        "tbody",
        rows.map((row) => cells("td", row)),
      ),
    ),
  );
}

export const empty = (title, ...text) => h("div.empty", h("h2", title), h("p", text));
export const problem = (error) => h("p.notice.error", { role: "alert" }, error.message);

const present = (children) => children.flat(Infinity).filter((child) => child !== false && child != null);
