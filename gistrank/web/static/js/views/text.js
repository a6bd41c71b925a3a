// Paste a draft, and see its keyphrases marked in place, and the tags that the portal would give it.

import { post } from "../api.js";
import { h, marked } from "../dom.js";
import { card, empty, loaded } from "../parts/blocks.js";
import { choice, diversitySlider, submitted } from "../parts/controls.js";
import { portalTag } from "../parts/tag.js";
import { source } from "../source.js";
import { go } from "../state.js";

const COLOURS = 6;
const MOST_LINKED = 20_000; // characters that the address holds; its fragment is never sent to a server
const METHODS = [
  ["attention", "Attention"],
  ["fast", "Fast"],
  ["embedrank", "EmbedRank"],
];
const TOPS = ["5", "10", "15", "20"].map((top) => [top, top]);
const EXAMPLE =
  "Heat pumps are outselling gas boilers in much of northern Europe. A heat pump moves warmth from the " +
  "outside air into a building, and gives three units of heat for each unit of electricity. The " +
  "International Energy Agency (IEA) expects sales to keep rising as electricity prices fall. Installers " +
  "warn that old houses need better insulation and larger radiators first, and the IEA says that a shortage " +
  "of trained installers could slow the switch from gas boilers.";

const readKeyphrases = source((asked) => post("/keyphrases", asked).then(tagged), { lingers: true });
const readTags = source((text) => post("/classify", { text }), { lingers: true });
let unlinked = "";

export function textView(state, { data: status }) {
  const text = new URLSearchParams(location.hash.slice(1)).get("text") ?? unlinked;
  const input = h("textarea", {
    name: "text",
    rows: 6,
    "aria-label": "Text",
    placeholder: "Paste an article: plain text, HTML or Markdown",
    dir: "auto",
    onkeydown: (event) =>
      event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event.target.value),
    ".value": text,
  });
  const tools = h(
    "div.toolbar",
    diversitySlider(state, status?.keyphrase_diversity),
    choice(state, "Method", "method", METHODS, status?.keyphrase_method),
    choice(state, "At most", "top", TOPS, status && String(status.keyphrase_count)),
  );
  const useExample = ({ target }) => submit((target.form.text.value = EXAMPLE));
  const buttons = h(
    "p.row",
    h("button.primary", "Find keyphrases"),
    h("button", { type: "button", onclick: useExample }, "Use an example"),
  );
  const onsubmit = submitted((form) => submit(form.text.value));
  return [
    h("form.card.query", { onsubmit }, input, h("div.between", tools, buttons)),
    text.trim()
      ? results(text, state)
      : empty("See how a text gets its tags", "Nothing that you paste is stored."),
  ];
}

function submit(text) {
  unlinked = text.length > MOST_LINKED ? text : "";
  go(`/${location.search}${unlinked ? "" : `#${new URLSearchParams({ text })}`}`);
}

function results(text, state) {
  const numeric = (name) => (state.has(name) ? Number(state.get(name)) : null);
  const options = { method: state.get("method"), top: numeric("top"), diversity: numeric("diversity") };
  const tags = ({ tags }) =>
    tags.length
      ? h(
          "ul.chips",
          tags.map((tag) => portalTag(tag)),
        )
      : h("p.quiet", "None of the portal's tags fits.");
  const both = ({ prose, list }) => [
    card("In the text", prose),
    h("div.stack", card("The portal's tags", loaded(readTags(text), tags)), card("Keyphrases", list)),
  ];
  return loaded(readKeyphrases({ text, spans: true, ...options }), both, "div.split");
}

function tagged({ text, keyphrases, lang }) {
  const mark = (piece, place) =>
    h(`mark.colour-${place % COLOURS}`, { title: keyphrases[place].text }, piece);
  const spans = keyphrases.flatMap(({ spans }, place) => spans.map((span) => [...span, place]));
  const item = ({ text: phrase, relevance, aliases }, place) =>
    h(
      "li",
      h("div.between", mark(phrase, place), h("span.count", relevance.toFixed(2))),
      aliases.length > 0 && h("p.quiet", aliases.map((alias) => `${alias.text} (${alias.kind})`).join(", ")),
      h("progress", { value: relevance, "aria-label": "Relevance" }),
    );
  return {
    prose: h("p.prose.roomy", { lang, dir: "auto" }, marked(text, spans, mark)),
    list: keyphrases.length
      ? h("ol.keyphrases", keyphrases.map(item))
      : h("p.quiet", "The text names nothing that would make a keyphrase."),
  };
}
