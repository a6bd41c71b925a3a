// The queue: its backlog, workers, jobs and failures. It follows along while it is shown.

import { absent, get, post } from "../api.js";
import { h } from "../dom.js";
import { counted, moment, number } from "../format.js";
import { action } from "../parts/act.js";
import { card, dialogLink, empty, figures, loaded } from "../parts/blocks.js";
import { outcome } from "../parts/job.js";
import { source } from "../source.js";

const readQueue = source(() => get("/jobs").catch(absent), { follows: Boolean });

/** It needs only the broker, so it opens while the store is down. */
export const queueView = (_, status) =>
  loaded(readQueue(), (queue) => (queue ? overview(queue, status.error) : inline()), "div.stack");

const inline = () =>
  empty(
    "Writes are indexed at once",
    "Start the service with ",
    h("code", "--queue"),
    " to hand them to workers. Their backlog and failures then show here.",
  );

function overview(queue, storeError) {
  const { backlog, rate, failed, workers, jobs, failures } = queue;
  const counts = [
    ["Waiting", number(backlog)],
    ["Done a second", rate.toFixed(1)],
    ["Workers", workers.length],
    ["Failed", number(failed)],
  ];
  return [
    figures(counts, "dl.figures.large"),
    storeError && h("p.notice.error", `The index cannot be read: ${storeError.message}`),
    notices(queue),
    card("Failures", failed ? failureList(failures, failed) : h("p.quiet", "No document has failed.")),
    card(
      "Newest jobs",
      jobs.length ? h("ul.rows", jobs.map(job)) : h("p.quiet", "Nothing has been queued yet."),
    ),
  ];
}

function notices({ backlog, workers, worker_command: command, full }) {
  const wayOut = backlog ? "the workers catch up" : "failures are retried or discarded";
  return [
    full &&
      h(
        "p.notice.error",
        { key: "full" },
        `The queue is full. Writes that do not fit are refused until ${wayOut}.`,
      ),
    backlog > 0 &&
      !workers.length &&
      h("p.notice", "No worker is running. Start one: ", h("code.command", command)),
    workers
      .filter(({ trouble }) => trouble)
      .map(({ id, host, trouble }) => h("p.notice", { key: id }, `The worker on ${host} waits: ${trouble}`)),
  ];
}

function failureList(failures, failed) {
  const tools = (which, what, suffix = "") => {
    const retry = async () => {
      const { accepted } = await post("/retry", which);
      return { text: `Queued ${counted(accepted, "document")} again.` };
    };
    const discard = async () => {
      if (!confirm(`Discard ${what}? This cannot be undone.`)) return null;
      const { discarded } = await post("/discard", which);
      return { text: `Discarded ${counted(discarded, "document")}.` };
    };
    return h(
      "span.buttons",
      action("button.small", `Retry${suffix}`, retry),
      action("button.small.danger", `Discard${suffix}`, discard),
    );
  };
  const item = ({ id, cause }) =>
    h("li.between", { key: id }, h("div", h("b", id), h("p.quiet", cause)), tools({ ids: [id] }, id));
  const all = counted(failed, "failed document");
  return [
    h(
      "div.between",
      h("p.quiet", failures.length < failed ? `The newest ${failures.length} of ${all}` : all),
      tools({}, `all ${all}`, " all"),
    ),
    h("ul.rows.failures", failures.map(item)),
  ];
}

function job(job) {
  const { id, created, accepted, pending } = job;
  const progress = pending
    ? `${number(accepted - pending)} of ${number(accepted)}`
    : counted(accepted, "document");
  return h(
    "li.between",
    { key: id },
    h("div", dialogLink("job", id, `Job ${id}`), h("p.quiet", `${moment(created)} · ${progress}`)),
    h("span.badges", outcome(job)),
  );
}
