"""The portal's tags on real sites, at default settings and with no step but ingest, beside Annif.

Annif needs a Python of its own: `python -m venv annif && annif/bin/pip install 'annif[omikuji]'`.
"""

from benchmarks import harness

harness.one_thread()

import gzip  # noqa: E402
import json  # noqa: E402
import subprocess  # noqa: E402
import sys  # noqa: E402
import tempfile  # noqa: E402
import time  # noqa: E402
from collections import Counter  # noqa: E402
from contextlib import contextmanager  # noqa: E402
from pathlib import Path  # noqa: E402

import numpy as np  # noqa: E402

from benchmarks import indexes  # noqa: E402
from gistrank import Index  # noqa: E402
from gistrank.text.analysis import analyze  # noqa: E402

SITES = ("18f", "digitalgov", "reuters")
TRAINING = 0.75


def read_site(data, name):
    """Its documents, the training part first; and that part's size."""
    if name != "reuters":
        with gzip.open(data / "portals" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            documents = list(map(json.loads, lines))
        return documents, int(TRAINING * len(documents))
    stories = {story["id"]: story for story in harness.read_jsonl(data / "corpora" / "reuters21578.jsonl")}
    split = sorted(
        harness.read_jsonl(data / "portals" / "reuters-modapte.jsonl"), key=lambda r: r["split"] != "train"
    )
    documents = [
        {key: stories[r["id"]][key] for key in ("id", "title", "text")} | {"tags": r["tags"]} for r in split
    ]
    return documents, sum(row["split"] == "train" for row in split)


def hiding(documents, kept):
    """Only the first so many keep their tags."""
    return [d if at < kept else {k: v for k, v in d.items() if k != "tags"} for at, d in enumerate(documents)]


def built(path, documents):
    index = Index(path)
    if not index.exists() or index.count() < len(documents):
        index.ingest(documents)
    index.vocabulary.learn_if_due()  # a kept index may hold a model of another version
    return index


@contextmanager
def copied(entries, **settings):
    """A scratch index that takes stored entries as an ingest would, but encodes nothing."""
    with tempfile.TemporaryDirectory() as folder, Index(Path(folder) / "copy.db", **settings) as index:
        index.create()
        add(index, entries)
        yield index


def add(index, entries):
    index.generation.write(index.writer.tagger.tagged(index.generation, entries, {}))


def stems(label):
    return " ".join(analyze(label.lower(), "en"))


def shown(index, documents):
    """Each document's tags, by their stems."""
    tags = {document["id"]: document["portal_tags"] for document in index.export()}
    return [{stems(tag["label"]): tag for tag in tags[document["id"]]} for document in documents]


def f1(given, true):
    right = sum(len(set(a) & b) for a, b in zip(given, true, strict=True))
    return 200 * right / (sum(map(len, given)) + sum(map(len, true)))


def learned(index, documents, training):
    true = [set(map(stems, document["tags"])) for document in documents]
    tags = shown(index, documents[training:])
    for name, used in (("the training part", true[:training]), ("the whole site", true)):
        used = set().union(*used)
        given = [found.keys() & used for found in tags]
        print(f"  learned F1, of tags that editors used in {name}: {f1(given, true[training:]):.1f}")
    pairs = zip(tags, true[training:], strict=True)
    sure = [key in right for found, right in pairs for key, tag in found.items() if tag["confidence"] > 0.8]
    print(f"  of {len(sure):,} tags with a confidence over 0.8, right: {np.mean(sure):.1%}")


def pages(index, documents):
    true = [set(map(stems, document["tags"])) for document in documents]
    common = {tag for tag, count in Counter(tag for tags in true for tag in tags).items() if count >= 5}
    tags = shown(index, documents)
    print(f"  page F1: {f1([found.keys() & common for found in tags], [t & common for t in true]):.1f}")
    slugs = Counter(tag["slug"] for found in tags for tag in found.values())
    leading = sum(count for slug, count in slugs.items() if index.vocabulary.get(slug).count > 1)
    print(f"  {slugs.total() / len(tags):.1f} tags a document; {leading / slugs.total():.1%} lead to another")


def listed(entries, documents, training):
    with copied(entries) as index:
        labels = {stems(tag): tag for document in documents[:training] for tag in document["tags"]}
        index.vocabulary.import_list([[label] for label in labels.values()], learn=True)
        given = [found.keys() & labels for found in shown(index, documents[training:])]
    true = [set(map(stems, document["tags"])) for document in documents[training:]]
    print(f"  learned F1 of a list with no examples: {f1(given, true):.1f}")


def growth(entries, documents):
    older = len(entries) * 4 // 5
    with copied(entries[:older]) as index:
        index.vocabulary.learn_if_due()
        before = shown(index, documents[:older])
        add(index, entries[older:])
        assert index.vocabulary.learn_if_due()
        stay = sum(len(old.keys() & new) for old, new in zip(before, shown(index, documents), strict=False))
        slugs = {tag["slug"] for found in before for tag in found.values()}
        dead = sum(not index.search("", tags=[slug], top=1).hits for slug in slugs)
    print(
        f"  grown by a quarter: {stay / sum(map(len, before)):.1%} stay; {dead} of {len(slugs)} addresses die"
    )


def annif(python, entries, documents, training):
    """Its mix of two backends and its threshold are the best on the test itself, which favours it."""
    true = [set(map(stems, document["tags"])) for document in documents]
    texts = [f"{entry.enrichment.title}\n{entry.enrichment.text}" for entry in entries]
    for name, known in (("the training part", documents[:training]), ("the whole site", documents)):
        labels = {stems(tag): tag for document in known for tag in document["tags"]}
        if known is documents and labels.keys() == set().union(*true[:training]):
            break
        places = {key: place for place, key in enumerate(labels)}
        train = [
            (text, sorted(map(places.get, tags))) for text, tags in zip(texts, true[:training], strict=False)
        ]
        task = json.dumps({"tags": list(labels.values()), "train": train, "test": texts[training:]})
        script = Path(__file__).with_name("annif_peer.py")
        found = json.loads(
            subprocess.run([python, script], input=task, capture_output=True, text=True, check=True).stdout
        )
        right = np.array([[key in tags for key in labels] for tags in true[training:]])
        best = 0
        for share in np.linspace(0, 1, 11):
            scores = share * np.array(found["omikuji"]) + (1 - share) * np.array(found["mllm"])
            hits = np.cumsum(right.ravel()[np.argsort(-scores.ravel())])
            best = max(
                best, (200 * hits / (np.arange(1, len(hits) + 1) + sum(map(len, true[training:])))).max()
            )
        print(f"  Annif, given the tags of {name}: F1 {best:.1f}")
        print(
            f"  Annif: CPU {found['train']:.1f} s to train, {found['suggest']:.1f} s to suggest for the rest"
        )


def in_parts(broker, documents, training):
    """Twenty jobs, one after another, for two workers."""
    with tempfile.TemporaryDirectory() as folder:
        store = str(Path(folder) / "parts.db")
        command = [sys.executable, "-m", "gistrank"]
        where = ["--store", store, "--broker", broker]
        workers = [subprocess.Popen([*command, "worker", "--concurrency", "1", *where]) for _ in range(2)]
        try:
            for part in np.array_split(np.array(hiding(documents, training)), 20):
                lines = "\n".join(map(json.dumps, part))
                sending = [*command, "ingest", "-", "--queue", "--wait", *where]
                subprocess.run(sending, input=lines, text=True, check=True, capture_output=True)
            with Index(store) as index:
                deadline = time.monotonic() + 120
                while time.monotonic() < deadline and (
                    index.vocabulary.is_learning_due() or len(models(index)) > 1
                ):
                    time.sleep(1)
                print(f"  in 20 parts through two workers; documents by model: {models(index)}")
                learned(index, documents, training)
        finally:
            for worker in workers:
                worker.terminate()
                worker.wait()


def models(index):
    return index.generation.facet("tag_model", prefixes=["model "])


def timed(entries):
    with copied(entries, processes=1) as index:
        started = time.process_time()
        index.vocabulary.learn()
        print(
            f"  CPU {time.process_time() - started:.1f} s to learn, and to tag all {len(entries):,} documents"
        )


def stored(index, documents):
    found = index.generation.get([document["id"] for document in documents])
    return [found[document["id"]] for document in documents]


def main():
    parser = indexes.arguments(__doc__)
    parser.add_argument("--annif", help="a Python that has Annif")
    parser.add_argument("--broker", help="a Redis URL: ingest the two sites in parts through workers, too")
    parser.add_argument("--only", nargs="+", choices=SITES, default=SITES)
    arguments = parser.parse_args()
    with indexes.work_folder(arguments.work) as work:
        for name in arguments.only:
            documents, training = read_site(arguments.data, name)
            print(f"{name}: {training:,} of {len(documents):,} documents keep their tags", flush=True)
            with built(work / f"{name}-trained.db", hiding(documents, training)) as index:
                learned(index, documents, training)
                entries = stored(index, documents)
            timed(entries)
            if arguments.annif:
                annif(arguments.annif, entries, documents, training)
            if name != "reuters":
                if arguments.broker:
                    in_parts(arguments.broker, documents, training)
                print(f"{name}: none keeps its tags", flush=True)
                with built(work / f"{name}-untagged.db", hiding(documents, 0)) as index:
                    pages(index, documents)
                    entries = stored(index, documents)
                listed(entries, documents, training)
                growth(entries, documents)


if __name__ == "__main__":
    main()
