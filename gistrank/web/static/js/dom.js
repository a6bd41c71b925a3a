// Describing elements. A string only ever becomes a text node, so users' text cannot become markup.

export class Shape {
  constructor(selector, attributes, children) {
    Object.assign(this, { selector, attributes, children });
  }
}

/**
 * `h("a.chip", { href }, "text")`. Attributes that are false or null, and such children, are left out.
 *
 * `key` tells an element from its siblings. `".value"` sets that property, whenever the given value changes.
 * `shown(element)` runs once the element is on the page, and `drawn(element)` after each drawing.
 */
export function h(selector, ...children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const present = children.flat(Infinity).filter((child) => child !== false && child != null);
  return new Shape(selector, attributes, present);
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
