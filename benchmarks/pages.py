"""Saved web pages: whose main text and date are right, and how many keyphrases come from boilerplate."""

import gzip
import json
import re
from collections import Counter

from benchmarks import harness

LEAST = 0.85  # precision and recall, for a text to be right
WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def trigrams(text):
    words = WORD.findall(text.lower())
    return Counter(zip(words, words[1:], words[2:], strict=False))


def share(part, whole):
    return (part & whole).total() / max(part.total(), 1)


def is_right(text, page):
    found = trigrams(text)
    return min(share(found, trigrams(page["text"])), share(trigrams(page["prose"]), found)) >= LEAST


def print_row(name, pages, texts, dates):
    wrong = [page["id"] for page, text in zip(pages, texts, strict=True) if not is_right(text, page)]
    dated = [
        page["published"][:10] == date[:10]
        for page, date in zip(pages, dates, strict=True)
        if page["published"]
    ]
    print(f"  {name:<12} text {len(pages) - len(wrong)} of {len(pages)}, date {sum(dated)} of {len(dated)}")
    print(f"  {'':<12} text wrong on {', '.join(wrong)}")


def main():
    arguments = harness.arguments(__doc__).parse_args()
    harness.one_thread()
    import gistrank
    from gistrank.documents import parse
    from gistrank.readers.markup import plain_parts
    from gistrank.readers.page_fields import page_fields
    from gistrank.text.analysis import analyze

    with gzip.open(arguments.data / "pages/readability.jsonl.gz", "rt", encoding="utf-8") as lines:
        pages = [json.loads(line) for line in lines]
    records = [{"text": page["html"], "format": "html"} | page_fields(page["html"]) for page in pages]
    parts = [plain_parts(parse(record)) for record in records]
    print_row("gistrank", pages, [plain.text for plain, _ in parts], [r.get("date", "") for r in records])

    import trafilatura

    found = [
        trafilatura.bare_extraction(page["html"], with_metadata=True, include_comments=False)
        for page in pages
    ]
    print_row("trafilatura", pages, [one.text for one in found], [one.date or "" for one in found])

    strays, words, findable = [], 0, 0
    for page, (plain, aside), made in zip(pages, parts, gistrank.enrich(records), strict=True):
        own = set(analyze(f"{page['title']} {page['text']}", made.lang))
        strays += [
            (page["id"], phrase.text)
            for phrase in made.keyphrases
            if set(analyze(phrase.text, made.lang)) - own
        ]
        words += len(own)
        findable += len(own & set(analyze(f"{plain.title} {plain.text} {aside}", made.lang)))
    print(f"  keyphrases with a word that the page's own title and text lack: {len(strays)} {strays}")
    print(f"  distinct words of the true texts that are searchable: {findable / words:.1%}")


if __name__ == "__main__":
    main()
