"""Fit the keyphrase weights again, and write gistrank/tagging/weights.json.

English weights are fitted to Inspec's training set and SemEval, the others to the Russian, Chinese and
French sets under the multilingual model. Inspec's validation set and DUC are never seen.
"""

from benchmarks.harness import arguments, one_thread, read_jsonl

one_thread()

import json  # noqa: E402
from collections import defaultdict  # noqa: E402
from pathlib import Path  # noqa: E402

import numpy as np  # noqa: E402
from sklearn.linear_model import LogisticRegression  # noqa: E402

from gistrank.encoders.loading import load_encoder  # noqa: E402
from gistrank.evaluation.keyphrases import labelled, prepare, stemmed  # noqa: E402
from gistrank.tagging import features as scoring  # noqa: E402
from gistrank.tagging.encoder_pass import attend  # noqa: E402
from gistrank.tagging.keyphrases import MULTILINGUAL_MODEL, candidates_of  # noqa: E402
from gistrank.tagging.pieces import pieces_of  # noqa: E402

# Each set's share of the fit, and how many of its documents are used.
SETS = {
    "english": {"inspec-train": (2.0, None), "semeval2010": (0.6, None)},
    "chinese": {"csl-zh": (1.0, 250)},
    "other": {"ng-ru": (1.0, 100), "wikinews-fr": (1.0, 50)},
}


def examples(path, limit, encoder):
    """For each profile, the features of every candidate; and whether each is a label."""
    rows, answers = defaultdict(list), []
    for item in map(labelled, read_jsonl(path, limit)):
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
    parser = arguments(__doc__)
    parser.add_argument(
        "--only", action="append", choices=SETS, help="leave the other languages' weights as they are"
    )
    options = parser.parse_args()
    path = Path(scoring.__file__).with_name("weights.json")
    weights = json.loads(path.read_text())
    for group in options.only or SETS:
        encoder = load_encoder(None if group == "english" else MULTILINGUAL_MODEL)
        loaded = [
            (share, *examples(options.data / f"keyphrases/{name}.jsonl", limit, encoder))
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
