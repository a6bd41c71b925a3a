// Shows the view that the address names. A view is a function of the address and the service's status.

import { get } from "./api.js";
import { h } from "./dom.js";
import { start } from "./draw.js";
import { counted } from "./format.js";
import { ignoreRepeats, toast } from "./parts/act.js";
import { documentDialog } from "./parts/document.js";
import { jobDialog } from "./parts/job.js";
import { source } from "./source.js";
import { current, followLinks, fresh } from "./state.js";
import { compareView } from "./views/compare.js";
import { queueView } from "./views/queue.js";
import { reviewView } from "./views/review.js";
import { searchView } from "./views/search.js";
import { tagsView } from "./views/tags.js";
import { textView } from "./views/text.js";

const VIEWS = new Map([
  ["search", { label: "Search", view: searchView }],
  ["compare", { label: "Compare", view: compareView }],
  ["text", { label: "Keyphrases", view: textView }],
  ["tags", { label: "Tags", view: tagsView }],
  ["review", { label: "Review", view: reviewView }],
  ["queue", { label: "Queue", view: queueView }],
]);
const readStatus = source(() => get("/status"), { follows: () => true });

function page() {
  const [state, status] = [current(), readStatus()];
  const name = VIEWS.has(state.get("view")) ? state.get("view") : "search";
  const { label, view } = VIEWS.get(name);
  const tabs = [...VIEWS.keys()].map((other) => tab(other, name, state));
  document.title = [state.get("q"), label, "gistrank"].filter(Boolean).join(" · ");
  return [
    h(
      "header.bar",
      h("a.brand", { href: "/" }, h("img", { src: "/static/icon.svg", alt: "" }), "gistrank"),
      h("nav", { "aria-label": "Views" }, tabs),
      h("p.about", about(status), h("a", { href: "/docs" }, "API")),
    ),
    h("main", { key: name }, h("h1.hidden", label), view(state, status)),
    documentDialog(state),
    jobDialog(state),
    toast(!state.has("doc") && !state.has("job")),
  ];
}

function about({ data, error }) {
  if (error) return h("span.badge.down", { title: error.message }, "index unavailable");
  return data && h("span", h("b", data.index), ` · ${counted(data.documents, "document")}`);
}

function tab(name, open, state) {
  const keepsQuery = [name, open].every((view) => view === "search" || view === "compare");
  const href = fresh({ view: name === "search" ? null : name, q: keepsQuery ? state.get("q") : null });
  return h("a", { href, "aria-current": name === open && "page" }, VIEWS.get(name).label);
}

addEventListener("keydown", (event) => {
  const box = document.querySelector("main input[type=search]");
  if (event.key !== "/" || !box || event.target.matches("input:not([type=range]), textarea")) return;
  event.preventDefault();
  box.select();
});
followLinks();
ignoreRepeats();
start(document.getElementById("page"), page);
