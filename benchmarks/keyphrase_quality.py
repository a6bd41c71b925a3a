"""F1@10 and redundancy at default settings on each labelled set, beside YAKE.

The weights are fitted on inspec-train, SemEval and some model-labelled articles, and on the first part of the
Russian, Chinese and French sets. Inspec's validation set, DUC and the parts
of those three that are scored here were never fitted on.
"""

from benchmarks.harness import arguments, one_thread, read_jsonl

one_thread()

import logging  # noqa: E402

import rjieba  # noqa: E402
import yake  # noqa: E402

from gistrank.encoders.loading import load_encoder  # noqa: E402
from gistrank.evaluation.keyphrases import accuracy, labelled, redundancy  # noqa: E402
from gistrank.ingest.api import tag_documents  # noqa: E402
from gistrank.tagging.keyphrases import MULTILINGUAL_MODEL  # noqa: E402
from training.keyphrase_weights import SETS  # noqa: E402

ENGLISH = ("inspec-valid", "duc2001-dev", "semeval2010")
OTHERS = SETS["chinese"] | SETS["other"]
SCORED = 100  # documents of each other language, which keeps the run short


def ours(truth, **options):
    return [[k.text for k in found] for found in tag_documents([item.document for item in truth], **options)]


def yakes(truth, lang):
    """With its defaults, given the language and, for Chinese, words between spaces."""
    extractor = yake.KeywordExtractor(lan=lang, top=10)
    found = []
    for item in truth:
        text = ". ".join(filter(None, (item.document.title, item.document.text)))
        phrases = extractor.extract_keywords(" ".join(rjieba.cut(text)) if lang == "zh" else text)
        found.append([phrase.replace(" ", "") if lang == "zh" else phrase for phrase, _ in phrases])
    return found


def report(label, predictions, truth, baseline=None, encoder=None):
    f1 = accuracy(predictions, truth)["F1@10"]
    line = f"  {label:<36}F1@10 {f1:5.1f}"
    line += f"  {f1 / baseline:4.1f}x YAKE" if baseline else ""
    line += f"  redundancy {redundancy(predictions, encoder):.3f}" if encoder else ""
    print(line, flush=True)
    return f1


def main():
    parser = arguments(__doc__)
    parser.add_argument("--set", action="append", choices=[*ENGLISH, *OTHERS], help="only these")
    parser.add_argument("--whole", action="store_true", help="score all documents of the other languages")
    options = parser.parse_args()
    logging.getLogger("gistrank").setLevel(logging.ERROR)
    for name in options.set or [*ENGLISH, *OTHERS]:
        records = read_jsonl(options.data / f"keyphrases/{name}.jsonl")
        if name not in ENGLISH and not options.whole:
            records = records[OTHERS[name][1] :][:SCORED]
        truth = list(map(labelled, records))
        print(f"{name}, {len(truth)} documents")
        baseline = report("YAKE", yakes(truth, truth[0].lang), truth)
        if name in ENGLISH:
            for method in ("attention", "fast"):
                report(method, ours(truth, method=method), truth, baseline, load_encoder())
        else:
            report("attention, multilingual model", ours(truth, model=MULTILINGUAL_MODEL), truth, baseline)
            report("the default model, which is English", ours(truth), truth, baseline)
        if name == "inspec-valid":
            report("embedrank, diversity 0", ours(truth, method="embedrank", diversity=0), truth, baseline)


if __name__ == "__main__":
    main()
