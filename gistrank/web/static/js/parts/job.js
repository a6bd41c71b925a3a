// A job's outcome, and the dialog that shows each of its documents.

import { get, path } from "../api.js";
import { h } from "../dom.js";
import { counted, moment, number } from "../format.js";
import { source } from "../source.js";
import { dialog, figures, loaded } from "./blocks.js";

const COUNTS = ["pending", "indexed", "unchanged", "deleted", "missing", "superseded", "failed"];
const readJob = source(
  async (id) => {
    const job = await get(path`/jobs/${id}`);
    return { ...job, list: documentList(job.documents) };
  },
  { follows: (job) => job.pending > 0 },
);

/** "done" only if nothing went wrong. */
export function outcome({ state, accepted, failed, conflicts }) {
  return [
    state !== "done" && h("span.badge.new", state),
    failed > 0 && h("span.badge.down", failed === accepted ? "failed" : `${number(failed)} failed`),
    conflicts > 0 && h("span.badge.warn", counted(conflicts, "version conflict")),
    state === "done" && !failed && !conflicts && h("span.badge.up", "done"),
  ];
}

export const jobDialog = (state) =>
  dialog(state, "job", (id) => [`Job ${id}`, loaded(readJob(id), details, "div.stack")]);

function details(job) {
  const { created, accepted, documents, list } = job;
  return [
    h("div.facts", outcome(job), h("span", moment(created)), h("span", counted(accepted, "document"))),
    figures(COUNTS.filter((name) => job[name]).map((name) => [name, number(job[name])])),
    documents.length < accepted &&
      h("p.quiet", `${number(documents.length)} are listed: the first ones, and those that went wrong.`),
    list,
  ];
}

/** Those with a cause come first. */
function documentList(documents) {
  const item = ({ id, status, cause }) => {
    const kind = status === "failed" ? ".down" : cause ? ".warn" : status === "queued" ? ".new" : "";
    return h("li.between", { key: id }, h("div", id, h("p.quiet", cause)), h(`span.badge${kind}`, status));
  };
  return h("ul.rows", documents.toSorted((one, other) => !one.cause - !other.cause).map(item));
}
