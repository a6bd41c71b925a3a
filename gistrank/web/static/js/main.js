// Shows the view that the address names. A view is mounted once, and then told of each new state.

import { get } from "./api.js";
import { fill, h, problem } from "./dom.js";
import { counted } from "./format.js";
import { showDocument } from "./parts/document.js";
import { current, followLinks, fresh } from "./state.js";
import { compareView } from "./views/compare.js";
import { queueView } from "./views/queue.js";
import { searchView } from "./views/search.js";
import { tagsView } from "./views/tags.js";
import { textView } from "./views/text.js";

const VIEWS = new Map([
  ["search", { label: "Search", mount: searchView }],
  ["compare", { label: "Compare", mount: compareView }],
  ["text", { label: "Keyphrases", mount: textView }],
  ["tags", { label: "Tags", mount: tagsView }],
  ["queue", { label: "Queue", mount: queueView }],
]);
const root = document.getElementById("view");
let shown = {};

function render(status) {
  const state = current();
  const name = VIEWS.has(state.get("view")) ? state.get("view") : "search";
  const { label, mount } = VIEWS.get(name);
  document.title = [state.get("q"), label, "gistrank"].filter(Boolean).join(" · ");
  fill(
    document.getElementById("views"),
    [...VIEWS.keys()].map((other) => tab(other, name, state)),
  );
  if (shown.name !== name) shown = { name, update: mount(root, status) };
  const id = state.get("doc");
  showDocument(id);
  state.delete("doc");
  const onlyTheDialog = shown.state === `${state}` && shown.id !== id;
  Object.assign(shown, { state: `${state}`, id });
  if (!onlyTheDialog) shown.update(state);
}

function tab(name, open, state) {
  const keepsQuery = [name, open].every((view) => view === "search" || view === "compare");
  const href = fresh({ view: name === "search" ? null : name, q: keepsQuery ? state.get("q") : null });
  return h("a", { href, "aria-current": name === open && "page" }, VIEWS.get(name).label);
}

addEventListener("keydown", (event) => {
  const box = root.querySelector("input[type=search]");
  if (event.key !== "/" || !box || event.target.matches("input:not([type=range]), textarea")) return;
  event.preventDefault();
  box.select();
});

try {
  const status = await get("/status");
  fill(document.getElementById("about"), h("b", status.index), ` · ${counted(status.documents, "document")}`);
  followLinks();
  addEventListener("popstate", () => render(status));
  render(status);
} catch (error) {
  fill(root, problem(error), h("button", { onclick: () => location.reload() }, "Try again"));
}
