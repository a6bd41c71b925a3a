"""Files that are one page: their fields, encodings and front matter."""

import pytest

from gistrank.documents import Document
from gistrank.readers.markup import plain_parts
from tests.readers.files import data

STORY = (
    "Heat pumps outsold gas boilers last year, and installers expect the subsidy to lift demand again. " * 4
)


@pytest.mark.parametrize(
    "dated",
    [
        '<script type="application/ld+json">{"@graph": [{"datePublished": "2024-03-01"}]}</script>',
        '<meta itemprop="datePublished" content="2024-03-01">',
        '<p itemprop="datePublished">2024-03-01</p>',
        '<aside><time datetime="2020-01-01"></time></aside><time datetime="2024-03-01">Friday</time>',
        '<meta name="date" content="soon"><time datetime="PT5M"></time><time datetime="2024-03-01"></time>',
        '<meta name="parsely-pub-date" content="2024-03-01">',
    ],
)
def test_a_page_is_dated_however_it_says_so(dated):
    assert data("a.html", f"<html>{dated}<p>It began on 2019-05-05.")[0]["date"] == "2024-03-01"


def test_a_date_in_the_prose_is_not_the_pages():
    assert "date" not in data("a.html", "<html><p>It began on 2019-05-05.")[0]


@pytest.mark.parametrize(
    ("head", "encoding", "text"),
    [
        ('<meta charset="windows-1250">', "cp1250", "Łódź žije"),
        ('<meta http-equiv=Content-Type content="text/html; charset=ISO-8859-2">', "iso8859-2", "Łódź"),
        ('<?xml version="1.0" encoding="EUC-JP"?>', "euc-jp", "熱ポンプ"),
        ("<meta charset=iso-8859-1>", "cp1252", "It’s €5"),
        ("<meta charset=windows-1250>", "utf-8", "Łódź, saved again"),
        ("<meta charset=utf-16>", "utf-8", "plain"),
        ("<meta charset=rot13>", "utf-8", "plain"),
    ],
)
def test_a_page_is_read_in_the_encoding_that_it_declares(head, encoding, text):
    assert text in data("a.html", f"{head}<html><p>{text}".encode(encoding))[0]["text"]


def test_what_a_reader_sees_outside_the_frame_is_kept():
    page = f"""<html><title>Pumps | Daily</title><header><a href=/>Signin</a></header><nav>Sitemap</nav>
        <div class="cookie-banner">Cookies</div><main><article><header><h1>Pumps</h1><p>By Ada</p></header>
        <p>{STORY}</p><aside class="note">Refrigerant</aside><figure><figcaption>Rooftop</figcaption></figure>
        <table><tr><td>Kilowatts<td>12</table><details><summary>Noise</summary>Decibels</details>
        <pre><code>pump --defrost</code></pre><ul><li><a href=a>Brochure</a><li><a href=b>Warranty</a></ul>
        </article><section id="comments"><p>Thanks</p></section></main><footer>Imprint</footer>"""
    document, aside = plain_parts(Document(text=page))
    seen = "Ada Refrigerant Rooftop Kilowatts Noise Decibels --defrost Brochure Warranty Thanks".split()
    assert set(f"{document.text} {aside}".split()) - set(STORY.split()) == {*seen, "By", "12", "pump"}
    assert (document.title, STORY.strip() in document.text) == ("Pumps", True)
    assert {"--defrost", "Rooftop", "Thanks"} <= set(aside.split())


@pytest.mark.parametrize(
    "front",
    [
        "---\n title: Tides\n tags:\n  - sea\n---",
        "\n---  \n\n  # about\n  title: Tides\n  tags: [sea]\n...",
        '---\n"og:type": post\ntitle: Tides\ntags: [sea]\n---',
        '{\n  "title": "Tides",\n  "tags": ["sea"]\n}',
    ],
)
def test_front_matter_is_read_however_it_is_laid_out(front):
    (page,) = data("a.md", f"{front}\nEbb.")
    assert (page["title"], page["tags"], page["text"]) == ("Tides", ["sea"], "Ebb.")


def test_a_head_with_no_fences_is_front_matter_if_it_has_a_title():
    (page,) = data("a.md", "Title: Tides: a\n    guide\nTags: sea, moon\n\nEbb.")
    assert (page["title"], page["tags"], page["text"]) == ("Tides: a guide", "sea, moon", "Ebb.")
    assert data("a.md", "Note: mind it.\n\nEbb.")[0]["text"] == "Note: mind it.\n\nEbb."


def test_a_template_under_front_matter_loses_its_tags():
    assert data("a.html", "---\ntitle: Tides\n---\n<p>Ebb.{% include a.html %}")[0]["text"] == "<p>Ebb."


def test_boxes_in_an_article_go_aside_unless_they_are_most_of_it():
    article = f"<div class='social-policy'><p>{STORY}</p></div><div class='share-bar'>Tweet this</div>"
    document, aside = plain_parts(Document(text=article))
    assert (document.text, aside) == (STORY.strip(), "Tweet this")


def test_a_title_and_tags_stay_as_they_were_written():
    (page,) = data("a.md", "---\ntitle: 12:30\ntags: [3.10, on]\nlang: no\ndraft: no\n---\nEbb.")
    assert (page["title"], page["tags"], page["lang"], page["draft"]) == (
        "12:30",
        ["3.10", "on"],
        "no",
        False,
    )


def test_a_post_is_dated_as_its_generator_dates_it():
    assert data("2024-03-01-tides.md", "Ebb.")[0]["date"] == "2024-03-01"
    assert data("2024-03-01-tides.html", "---\ndate: '2024-04-01'\n---\n<p>Ebb.")[0]["date"] == "2024-04-01"
    assert data("a.md", "---\ndate:\n  created: '2024-03-01'\n---\nEbb.")[0]["date"] == "2024-03-01"


@pytest.mark.timeout(30)
@pytest.mark.parametrize(
    "front",
    [
        "---\na: " + "[" * 200_000 + "]" * 200_000 + "\n---",
        "---\na:\n" + "- " * 200_000 + "b\n---",
        "+++\n" + "a." * 200_000 + "b = 1\n+++",
        "+++\na = " + "[" * 200_000 + "\n+++",
        '{\n"a": ' + "[" * 200_000 + "\n}",
    ],
    ids=range(5),
)
def test_front_matter_nested_without_end_is_refused_at_once(front):
    assert "front matter" in data("a.md", f"{front}\nEbb.")[0].cause
