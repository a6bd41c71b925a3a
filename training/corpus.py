"""Step 1: gather the sentences that word roles are learned from, in a random order.

Inspec's validation set and DUC are left out, so that keyphrases can be scored on them.
"""

import argparse
import gzip
import json
import random
import re
from pathlib import Path

from gistrank.documents import Document
from gistrank.readers.markup import plain_document
from gistrank.text.sentences import sentence_spans

# How many words are taken from each set.
SETS = {
    "portals/18f.jsonl.gz": 300_000,
    "portals/digitalgov.jsonl.gz": 500_000,
    "corpora/reuters21578.jsonl": 400_000,
    "retrieval/scifact/corpus.jsonl": 300_000,
    "retrieval/cranfield/corpus.jsonl": 30_000,
    "keyphrases/inspec-train.jsonl": 130_000,
    "keyphrases/semeval2010.jsonl": 150_000,
    "diversity/ambient-dev/corpus.jsonl": 40_000,
    "pages/readability.jsonl.gz": 120_000,
}
MANUAL_WORDS = 120_000  # from each folder of documentation
WORDNET_WORDS = 450_000
LONGEST = 400  # characters


def sentences_of(documents, words):
    """Distinct sentences of the documents, which are taken in a random order, up to so many words."""
    found = {}
    for document in random.Random(0).sample(documents, len(documents)):
        plain = plain_document(document)
        text = f"{plain.title}\n\n{plain.text}"
        for start, end in sentence_spans(text):
            sentence = " ".join(text[start:end].split())
            if len(sentence) <= LONGEST and sentence not in found and re.search("[a-z]{3}", sentence):
                found[sentence] = None
                words -= sentence.count(" ") + 1
        if words < 0:
            break
    return list(found)


def records(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def articles(path):
    return [Document(title=item.get("title") or "", text=item["text"]) for item in records(path)]


def manual(folder):
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".html"))
    return [Document(text=path.read_text("utf-8")) for path in paths]


def wordnet(folder):
    """Its examples and definitions, for the everyday words that the other sets lack."""
    glosses = [
        line.partition(" | ")[2].strip()
        for part in ("noun", "verb", "adj")
        for line in (folder / f"data.{part}").read_text("latin-1").splitlines()
    ]
    examples = [text for gloss in glosses for text in re.findall(r'"([^"]+ [^"]+ [^"]+)"', gloss)]
    definitions = [gloss.partition(";")[0] for gloss in glosses if gloss.startswith(("a ", "an ", "the "))]
    texts = examples + [f"it is {text}" for text in definitions[::3]]
    return [Document(text=text[0].upper() + text[1:] + "." * text[-1].isalpha()) for text in texts]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of evaluation sets (docs/benchmarks.md)")
    parser.add_argument("work", type=Path, help="the folder to write sentences.txt in")
    parser.add_argument("--wordnet", type=Path, required=True, help="the folder of WordNet's data files")
    parser.add_argument("--manual", type=Path, action="append", default=[], help="Markdown or HTML pages")
    options = parser.parse_args()
    sources = [(articles(options.data / name), words) for name, words in SETS.items()]
    sources += [(manual(folder), MANUAL_WORDS) for folder in options.manual]
    sources.append((wordnet(options.wordnet), WORDNET_WORDS))
    sentences = [sentence for source in sources for sentence in sentences_of(*source)]
    random.Random(0).shuffle(sentences)
    options.work.mkdir(exist_ok=True)
    (options.work / "sentences.txt").write_text("\n".join(sentences) + "\n", "utf-8")


if __name__ == "__main__":
    main()
