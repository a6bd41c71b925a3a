// An input that offers tags, and perhaps titles, for what is typed. The arrow keys choose one.

import { get } from "../api.js";
import { h } from "../dom.js";
import { redraw } from "../draw.js";
import { counted } from "../format.js";
import { source } from "../source.js";

const SETTLE_MS = 150;
const OFFERED = 4; // of each kind
const LONGEST = 200; // characters that /suggest takes
const readOffers = source((q) => get("/suggest", { q, top: OFFERED }), { lingers: true });
let open = null; // { label, text, active }, of the one that has the focus

/** A handler that calls `action(input)` once the events pause. */
export function settled(action) {
  let timer;
  const cancel = () => clearTimeout(timer);
  const handle = ({ target }) => {
    cancel();
    timer = setTimeout(() => target.isConnected && action(target), SETTLE_MS);
  };
  return Object.assign(handle, { cancel });
}

const offer = settled((input) => {
  const text = input.value.trim();
  show(text && text.length <= LONGEST ? { label: input.ariaLabel, text, active: -1 } : null);
});

function show(next) {
  offer.cancel();
  open = next;
  redraw();
}

const fillIn = ({ tag }, input) => (input.value = tag.label);

/** `choose({ tag } or { title }, input)` acts on a choice. */
export function combobox(label, attributes, { choose = fillIn, oninput, titles = false } = {}) {
  const found = open?.label === label && readOffers(open.text).data;
  const offers = found
    ? [...found.tags.map((tag) => ({ tag })), ...(titles ? found.titles.map((title) => ({ title })) : [])]
    : [];
  const active = offers[open?.active];
  const take = (chosen, input) => (show(null), choose(chosen, input));
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Enter" && !active) return show(null);
    if (step && !offers.length) return offer(event);
    if (step) show({ ...open, active: ((open.active + step + offers.length + 2) % (offers.length + 1)) - 1 });
    else if (event.key === "Enter") take(active, event.target);
    else if (event.key === "Escape" && offers.length) show(null);
    else return;
    event.preventDefault();
  };
  const option = (chosen, place) =>
    h(
      "li.between",
      {
        id: `offer-${place}`,
        role: "option",
        "aria-selected": String(chosen === active),
        onmousedown: (event) => event.preventDefault(), // the input keeps the focus
        onclick: ({ target }) => take(chosen, target.closest(".combobox").firstChild),
      },
      h("span", { dir: "auto" }, chosen.tag?.label ?? chosen.title.title),
      h("span.count", chosen.tag ? `tag · ${counted(chosen.tag.count, "document")}` : "document"),
    );
  return h(
    "div.combobox",
    h("input", {
      role: "combobox",
      autocomplete: "off",
      "aria-label": label,
      "aria-autocomplete": "list",
      "aria-expanded": String(offers.length > 0),
      "aria-controls": offers.length > 0 && "offers",
      "aria-activedescendant": active && `offer-${open.active}`,
      oninput: (event) => {
        if (open) show({ ...open, active: -1 });
        offer(event);
        oninput?.(event);
      },
      onblur: () => show(null),
      onkeydown,
      ...attributes,
    }),
    offers.length > 0 &&
      h("ul.card", { id: "offers", role: "listbox", "aria-label": "Suggestions" }, offers.map(option)),
  );
}
