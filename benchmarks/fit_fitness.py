"""Fit the weights that tell which phrases are fit to publish, and test each site by the others' weights.

`fitness_labels.tsv` has a site, a label and a phrase a line. The label is 0 (unfit) or 1 (fit), both
model-labelled; or 2, for a tag that editors gave five of the site's oldest 75% of posts. The sites are
`18f`, `digitalgov`, and the HTML manuals `django` (3.2) and `postgresql` (15).
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from gistrank import Index
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.learner import lexicon_of
from gistrank.vocabulary.model.articles import MAX_SAMPLE, Kept
from gistrank.vocabulary.model.discovery import WEIGHTS, is_candidate, signals, vagueness
from gistrank.vocabulary.model.usage import survey


def labelled(site, path):
    """Signals, labels and weights. A phrase that more documents would show weighs more."""
    rows = (
        line.split("\t") for line in Path(__file__).with_name("fitness_labels.tsv").read_text().splitlines()
    )
    labels = {tag_key(phrase, "en"): int(label) for name, label, phrase in rows if name == site}
    with Index(path) as index:
        policy, kept = index.writer.tagger.policy(index.generation), Kept(MAX_SAMPLE)
        for entry in index.entries():
            kept.offer(entry.write.id, policy.article(entry))
        acronyms = {short: long.key for short, long in index.vocabulary.grouping().spelt_out().items()}
        sample, lexicon = kept.articles(), lexicon_of(index.generation.record.model, "cpu")
    usages = {
        k: u for k, u in survey(sample, acronyms).items() if k in labels and is_candidate(u, len(sample))
    }
    vague = vagueness([usage.name.label for usage in usages.values()], lexicon)
    found = [signals(usage, len(sample), lexicon, v) for usage, v in zip(usages.values(), vague, strict=True)]
    return (
        np.array([[row[name] for name in list(WEIGHTS)[1:]] for row in found], float),
        np.array([labels[key] > 0 for key in usages]),
        np.array([min(1 + u.relevance, 25) ** 0.5 / 2 * max(labels[key], 1) for key, u in usages.items()]),
    )


def fit(sites):
    rows, labels, weights = map(np.concatenate, zip(*sites, strict=True))
    model = LogisticRegression(solver="newton-cholesky").fit(rows / rows.std(axis=0), labels, weights)
    return model.intercept_[0], model.coef_[0] / rows.std(axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", metavar="SITE=INDEX")
    sites = {
        site: labelled(site, path) for site, path in (s.split("=", 1) for s in parser.parse_args().sites)
    }
    for site, (rows, labels, _) in sites.items():
        if others := [found for other, found in sites.items() if other != site]:
            print(f"{site}: AUC {roc_auc_score(labels, rows @ fit(others)[1]):.3f} on {len(labels)} phrases")
    bias, weights = fit(sites.values())
    print(dict(zip(WEIGHTS, np.round([bias, *weights], 2).tolist(), strict=True)))


if __name__ == "__main__":
    main()
