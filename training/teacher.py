"""Step 2: have spaCy parse each sentence. This step needs only the dependency group `teacher`.

Each line that it writes is a sentence and its tokens: [start, Penn tag, dependency, head, entity].
"""

import argparse
import json
from pathlib import Path

import spacy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that holds sentences.txt")
    work = parser.parse_args().work
    teacher = spacy.load("en_core_web_md", exclude=["lemmatizer", "attribute_ruler"])
    sentences = (work / "sentences.txt").read_text("utf-8").splitlines()
    with (work / "parsed.jsonl").open("w", encoding="utf-8") as out:
        for parsed in teacher.pipe(sentences, batch_size=256):
            tokens = [
                [token.idx, token.tag_, token.dep_, token.head.i, f"{token.ent_iob_}-{token.ent_type_}"]
                for token in parsed
            ]
            print(json.dumps([parsed.text, tokens]), file=out)


if __name__ == "__main__":
    main()
