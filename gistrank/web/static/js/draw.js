// The page is one function of its state. Drawing changes only what differs from the last time, so that
// the focus, a selection, a scroll position and what was typed all stay.

import { Shape } from "./dom.js";

const records = new WeakMap(); // node -> { name, shape }
let root, page, due, afterwards;

export let drawings = 0;

export function start(element, describe) {
  [root, page] = [element, describe];
  redraw();
}

/** Draw soon, and once however often it is asked for. */
export const redraw = () => (due ??= Promise.resolve().then(draw));

function draw() {
  const focused = document.activeElement;
  [due, afterwards] = [null, []];
  drawings++;
  patchChildren(root, page());
  if (focused.isConnected && document.activeElement !== focused) focused.focus({ preventScroll: true });
  for (const step of afterwards) step();
}

function patchChildren(parent, children) {
  const wanted = named(children);
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const name = records.get(node)?.name;
    if (wanted.has(name)) kept.set(name, node);
    else remove(node);
  }
  let next = parent.firstChild;
  for (const [name, shape] of wanted) {
    const node = kept.get(name) ?? create(shape);
    patch(node, shape);
    records.set(node, { name, shape });
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** A child is known by its selector, its key, and its place among those that share both. */
function named(children) {
  const counts = new Map();
  return new Map(
    children.map((child) => {
      const kind = child instanceof Shape ? `${child.selector} ${child.attributes.key}` : "";
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      return [`${kind} ${counts.get(kind)}`, child];
    }),
  );
}

function create(shape) {
  if (!(shape instanceof Shape)) return document.createTextNode("");
  const [tag, ...classes] = shape.selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return element;
}

function patch(node, shape) {
  const before = records.get(node)?.shape;
  if (shape === before) return;
  if (!(shape instanceof Shape)) return void (node.data = shape);
  patchChildren(node, shape.children);
  const { key, shown, drawn, ...attributes } = shape.attributes;
  for (const name of Object.keys({ ...before?.attributes, ...attributes })) {
    const value = attributes[name];
    if (value === before?.attributes[name] || ["key", "shown", "drawn"].includes(name)) continue;
    if (name.startsWith("on")) node[name] = value;
    else if (name === ".value") node.value === value || (node.value = value);
    else if (value === false || value == null) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? "" : value);
  }
  if (drawn) afterwards.unshift(() => drawn(node)); // first, as what is shown may be in a dialog that it opens
  if (shown && !before) afterwards.push(() => shown(node));
}

/** If the focus goes with it, whatever takes its place gets the focus. */
function remove(node) {
  const parent = node.parentNode;
  if (node.contains(document.activeElement)) {
    const place = [...parent.children].indexOf(node);
    afterwards.push(() => {
      if (document.activeElement !== document.body) return;
      focus(parent.children[place] ?? parent.lastElementChild ?? parent);
    });
  }
  node.remove();
}

export function focus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}
