// The queue: its backlog, workers, jobs and failures. It follows along while it is shown.

import { get, loader } from "../api.js";
import { empty, fill, h, table } from "../dom.js";
import { counted, moment, number } from "../format.js";
import { act } from "../parts/act.js";

const REFRESH_MS = 3000;

export function queueView(root, status) {
  const content = h("div.stack.live");
  const show = loader(content);
  fill(root, h("h1.hidden", "Queue"), content);
  if (!status.queue) {
    const inline = empty(
      "Writes are indexed at once",
      "Start the service with ",
      h("code", "--queue"),
      " to hand them to workers. Their backlog and failures then show here.",
    );
    return () => fill(content, inline);
  }
  const update = () => show(async () => queue(await get("/jobs")));
  const timer = setInterval(() => {
    if (!content.isConnected) clearInterval(timer);
    else if (!document.hidden && content.ariaBusy !== "true") update();
  }, REFRESH_MS);
  return update;
}

function queue({ backlog, rate, failed, workers, jobs, failures }) {
  const figures = [
    ["Waiting", number(backlog)],
    ["Done a second", rate.toFixed(1)],
    ["Workers", workers.length],
    ["Failed", number(failed)],
  ];
  const retry = (text, which) =>
    h(
      "button",
      {
        onclick: () =>
          act(
            "POST",
            "/retry",
            which,
            ({ accepted }) => `Queued ${counted(accepted, "document")} again.`,
          ),
      },
      text,
    );
  const card = (heading, headers, rows, none, tool) =>
    h(
      "section.card.padded",
      h("div.between", h("h2.label", heading), rows.length > 0 && tool),
      rows.length ? table(headers, rows) : h("p.quiet", none),
    );
  const job = ({ id, created, state, accepted, pending, failed }) => [
    h("code", id),
    moment(created),
    h(state === "done" ? "span.badge.up" : "span.badge.new", state),
    `${number(accepted - pending)} of ${number(accepted)}`,
    number(failed),
  ];
  return [
    h(
      "dl.figures.large",
      figures.map(([label, value]) => h("div.card", h("dt", label), h("dd", value))),
    ),
    backlog > 0 &&
      !workers.length &&
      h("p.notice", "No worker is running. Start one with ", h("code", "gistrank worker"), "."),
    workers
      .filter(({ trouble }) => trouble)
      .map(({ host, trouble }) => h("p.notice", `The worker on ${host} waits: ${trouble}`)),
    card(
      "Failures",
      ["Document", "Cause", ""],
      failures.map(({ id, cause }) => [id, cause, retry("Retry", { ids: [id] })]),
      "No document has failed.",
      retry("Retry all", {}),
    ),
    card(
      "Newest jobs",
      ["Job", "Accepted", "State", "Done", "Failed"],
      jobs.map(job),
      "Nothing has been queued yet.",
    ),
  ];
}
