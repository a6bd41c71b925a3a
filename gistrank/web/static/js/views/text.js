// Paste a text, and see its keyphrases marked in place.

import { loader, send } from "../api.js";
import { empty, fill, h, marked } from "../dom.js";
import { choice, diversitySlider, toolbar } from "../parts/controls.js";
import { address, go } from "../state.js";

const COLOURS = 6;
const MOST_LINKED = 20_000; // characters that the address holds; its fragment is never sent to a server
const EXAMPLE =
  "Heat pumps are outselling gas boilers in much of northern Europe. A heat pump moves warmth from the " +
  "outside air into a building, and gives three units of heat for each unit of electricity. The " +
  "International Energy Agency (IEA) expects sales to keep rising as electricity prices fall. Installers " +
  "warn that old houses need better insulation and larger radiators first, and the IEA says that a shortage " +
  "of trained installers could slow the switch from gas boilers.";

export function textView(root, status) {
  const input = h("textarea", {
    rows: 6,
    "aria-label": "Text",
    placeholder: "Paste an article: plain text, HTML or Markdown",
    dir: "auto",
  });
  const [tools, updateTools] = toolbar(
    diversitySlider(status.keyphrase_diversity),
    choice("Method", "method", [
      ["attention", "Attention"],
      ["fast", "Fast"],
      ["embedrank", "EmbedRank"],
    ]),
    choice(
      "At most",
      "top",
      ["5", "10", "15", "20"].map((top) => [top, top]),
      "10",
    ),
  );
  const submit = (text) => {
    input.value = text;
    go(address({}) + (text.length > MOST_LINKED ? "" : `#${new URLSearchParams({ text })}`));
  };
  const buttons = h(
    "p.row",
    h("button.primary", { onclick: () => submit(input.value) }, "Find keyphrases"),
    h("button", { onclick: () => submit(EXAMPLE) }, "Use an example"),
  );
  input.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(input.value),
  );
  const results = h("div.split");
  const show = loader(results);
  fill(
    root,
    h("h1.hidden", "Keyphrases"),
    h("section.card.query", input, h("div.between", tools, buttons)),
    results,
  );
  let linked;
  return (state) => {
    updateTools(state);
    if (linked !== location.hash)
      input.value = new URLSearchParams((linked = location.hash).slice(1)).get("text") ?? input.value;
    const text = input.value;
    const numeric = (name) => (state.has(name) ? Number(state.get(name)) : null);
    const asked = {
      text,
      spans: true,
      method: state.get("method"),
      top: numeric("top"),
      diversity: numeric("diversity"),
    };
    show(async () =>
      text.trim()
        ? tagged(await send("POST", "/keyphrases", asked))
        : empty("See how a text gets its tags", "Nothing that you paste is stored."),
    );
  };
}

function tagged({ text, keyphrases, lang }) {
  if (!keyphrases.length) return empty("No keyphrases", "The text names nothing that would make a tag.");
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
  return [
    h(
      "section.card.padded",
      h("h2.label", "In the text"),
      h("p.prose.roomy", { lang, dir: "auto" }, marked(text, spans, mark)),
    ),
    h("section.card.padded", h("h2.label", "Keyphrases"), h("ol.keyphrases", keyphrases.map(item))),
  ];
}
