// One official client through the proxy: node plugin_clients.mjs PACKAGE URL INDEX
import assert from "node:assert/strict";

const [name, node, index] = process.argv.slice(2);
const { Client } = await import(name);
const elastic = name.startsWith("@elastic");
const client = new Client({ node, compression: elastic || "gzip" });
const body = (reply) => (elastic ? reply : reply.body);

await client.index({ index, id: "first", body: { text: "Sourdough bread rises slowly." } });
const tally = await client.helpers.bulk({
  datasource: Array.from({ length: 40 }, (_, n) => ({ n, text: `Ferry ${n} sails from the harbour at dawn.` })),
  onDocument: ({ n }) => ({ index: { _index: index, _id: String(n) } }),
  refreshOnCompletion: index,
});
assert.deepEqual([tally.successful, tally.failed], [40, 0]);
assert.ok(body(await client.get({ index, id: "first" }))._source.gistrank.keyphrases.length);

const search = { query: { match: { text: "ferry" } }, ext: { gistrank: { diversity: 0.4 } } };
assert.equal(body(await client.search({ index, body: search })).hits.hits.length, 10);
assert.equal((await client.helpers.search({ index, body: search })).length, 10);

let enriched = 0;
for await (const source of client.helpers.scrollDocuments({ index, size: 7 })) enriched += "gistrank" in source;
assert.equal(enriched, 41);
await assert.rejects(client.get({ index, id: "none" }), { statusCode: 404 });
