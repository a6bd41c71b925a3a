"""Fit the keyphrase weights again, and write gistrank/tagging/weights.json.

English weights are fitted to Inspec's training set, SemEval, and model-labelled news and portal posts. The
others are fitted to the Russian, Chinese and French sets under the multilingual model. Inspec's validation
set and DUC are never seen.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from gistrank.encoders.loading import load_encoder
from gistrank.evaluation.keyphrases import labelled, prepare, stemmed
from gistrank.tagging import features as scoring
from gistrank.tagging.encoder_pass import attend
from gistrank.tagging.keyphrases import MULTILINGUAL_MODEL, candidates_of
from gistrank.tagging.pieces import pieces_of
from training.corpus import records

# Each set's share of the fit, and how many of its documents are used.
SETS = {
    "english": {"inspec-train": (2.0, None), "semeval2010": (0.4, None), "model-labelled": (0.6, None)},
    "chinese": {"csl-zh": (1.0, 250)},
    "other": {"ng-ru": (1.0, 100), "wikinews-fr": (1.0, 50)},
}


def documents(data, name):
    if name != "model-labelled":
        return records(data / f"keyphrases/{name}.jsonl")
    labels = records(Path(__file__).with_name("model-labelled-keyphrases.jsonl"))
    sets = {
        path: {item["id"]: item for item in records(data / path)} for path in {row["set"] for row in labels}
    }
    return [sets[row["set"]][row["id"]] | {"keyphrases": row["keyphrases"]} for row in labels]


def examples(sources, encoder):
    """For each profile, the features of every candidate; and whether each is a label."""
    rows, answers = defaultdict(list), []
    for item in map(labelled, sources):
        prose, lang = prepare(item.document)
        found = candidates_of(prose, lang)
        if not len(found):
            continue
        gold = frozenset().union(*item.gold)
        answers += [stemmed(found.words.phrase(*found.spans(i)[0]), lang) in gold for i in range(len(found))]
        pieces, [attention] = pieces_of(encoder), attend(encoder, [prose])
        for signals in ((pieces, attention), (pieces, None), (None, None)):
            made = scoring.features(found, *signals)
            rows[scoring.signals(made)].append(made)
    return rows, np.array(answers)


def fit(sets):
    """`sets` holds (share, each document's features, answers). A set's labels weigh its share in all."""
    names = list(sets[0][1][0])
    table = np.concatenate([np.array(list(made.values())).T for _, rows, _ in sets for made in rows])
    answers = np.concatenate([answers for *_, answers in sets])
    weights = np.concatenate(
        [np.full(len(answers), 1000 * share / answers.sum()) for share, _, answers in sets]
    )
    model = LogisticRegression(C=0.5, solver="newton-cholesky").fit(table, answers, sample_weight=weights)
    fitted = zip(["bias", *names], [*model.intercept_, *model.coef_[0]], strict=True)
    return {name: round(float(weight), 3) for name, weight in fitted}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of evaluation sets (docs/benchmarks.md)")
    parser.add_argument(
        "--only", action="append", choices=SETS, help="leave the other languages' weights as they are"
    )
    options = parser.parse_args()
    path = Path(scoring.__file__).with_name("weights.json")
    weights = json.loads(path.read_text())
    for group in options.only or SETS:
        encoder = load_encoder(None if group == "english" else MULTILINGUAL_MODEL)
        loaded = [
            (share, *examples(documents(options.data, name)[:limit], encoder))
            for name, (share, limit) in SETS[group].items()
        ]
        weights[group] = {
            signals: fit([(share, rows[signals], answers) for share, rows, answers in loaded])
            for signals in ("attention", "fast", "plain")
            if (group, signals) != ("english", "plain")  # every model is taken to read English
        }
        print(group, json.dumps(weights[group], indent=1))
    path.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
