"""Trains Annif's Omikuji and MLLM backends, and prints their scores. `portal_tags` runs it in Annif's Python.

Standard input: {"tags": [label], "train": [[text, [tag's place]]], "test": [text]}.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

BACKENDS = ("omikuji", "mllm")


def main():
    task = json.load(sys.stdin)
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Omikuji logs to standard output
    with tempfile.TemporaryDirectory() as scratch:
        json.dump(run(task, Path(scratch)), answer)


def run(task, folder):
    punkt = folder / "tokenizers" / "punkt_tab" / "english"  # untrained, so that nothing is downloaded
    punkt.mkdir(parents=True)
    for name in ("collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab"):
        (punkt / name).touch()
    os.environ["NLTK_DATA"] = str(folder)
    from annif.corpus import Document, DocumentList, SubjectSet
    from annif.registry import AnnifRegistry
    from annif.vocab import VocabFileTSV

    project = "[{0}]\nname={0}\nlanguage=en\nbackend={0}\nanalyzer=snowball(english)\nvocab=tags\n"
    (folder / "projects.cfg").write_text("".join(map(project.format, BACKENDS)))
    (folder / "tags.tsv").write_text("".join(f"<tag:{n}>\t{tag}\n" for n, tag in enumerate(task["tags"])))
    registry = AnnifRegistry(str(folder / "projects.cfg"), str(folder), False)
    registry.get_vocab("tags").load_vocabulary(VocabFileTSV(str(folder / "tags.tsv"), "en"))
    corpus = DocumentList([Document(text, SubjectSet(tags)) for text, tags in task["train"]])
    found = {"train": 0.0, "suggest": 0.0}
    for name in BACKENDS:
        started = time.process_time()
        registry.get_project(name).train(corpus, jobs=1)
        found["train"] += time.process_time() - started
        started = time.process_time()
        batch = registry.get_project(name).suggest([Document(text) for text in task["test"]])
        found["suggest"] += time.process_time() - started
        found[name] = batch.array.toarray().round(4).tolist()
    return found


if __name__ == "__main__":
    main()
