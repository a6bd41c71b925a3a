"""PDF, Word, feeds, WordPress exports, and other packages' readers."""

import gzip
from pathlib import Path

import pytest

from gistrank.dates import iso, timestamp
from gistrank.documents import parse
from gistrank.readers import registry
from gistrank.readers.markup import plain_parts
from gistrank.readers.paths import read
from gistrank.readers.settings import ReaderSettings
from tests.readers.files import data, docx, items, paragraph, pdf, summary

LINES = [
    "Water",
    "The city has at last agreed to build a desali-",
    "nation plant on the coast to the north of",
    "the harbour.",
]
RSS = """<?xml version="1.0"?><rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">
<channel><title>Daily</title><item><guid isPermaLink="false">a</guid><title>Café &amp; tides</title>
<link>https://example.org/a</link><pubDate>Fri, 01 Mar 2024 10:00:00 +0100</pubDate><category>sea</category>
<description>In brief</description><content:encoded><![CDATA[<p>Ebb and flow.</p>]]></content:encoded></item>
<item><link>https://example.org/b</link><description>R&D&nbsp;costs</description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>a</id><title>Café &amp; tides</title>
<link href="https://example.org/a"/><published>2024-03-01T09:00:00Z</published><category term="sea"/>
<summary>In brief</summary><content type="html">&lt;p&gt;Ebb and flow.&lt;/p&gt;</content></entry>
<entry><id>https://example.org/b</id><content>Costs</content></entry></feed>"""
WORDPRESS = """\n<?xml version="1.0"?><rss xmlns:wp="http://wordpress.org/export/1.2/"
xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/" xmlns:content="http://purl.org/rss/1.0/modules/content/">
<channel><item><guid>a</guid><title>Café &amp; tides</title><link>https://example.org/a</link>
<wp:post_date_gmt>2024-03-01 09:00:00</wp:post_date_gmt><wp:status>publish</wp:status>
<category domain="post_tag">sea</category><excerpt:encoded>In brief</excerpt:encoded>
<content:encoded><![CDATA[[gallery ids="1"]Ebb and flow.\x0b]]></content:encoded>
<wp:comment><wp:comment_content>Spam</wp:comment_content></wp:comment></item>
<item><guid>c</guid><wp:status>draft</wp:status></item><item><guid>d</guid><wp:post_password>x</wp:post_password></item>
<item><guid>e</guid><wp:post_type>attachment</wp:post_type></item>
<item><link>https://example.org/b</link><title>Costs</title></item></channel></rss>"""


def plain(record):
    return plain_parts(parse(record))[0]


@pytest.mark.parametrize("name", ["a.pdf", "a"])
def test_a_pdf_gives_paragraphs_of_whole_words(name):
    (page,) = data(name, pdf(LINES, info="/Title(draft3.doc)/Author(Ada)/CreationDate(D:20240301100000Z)"))
    assert (page["id"], page["title"], page["author"], page["date"]) == (name, "Water", "Ada", "2024-03-01")
    assert plain(page).text == (
        "The city has at last agreed to build a desalination plant on the coast to the north of the harbour."
    )


def test_running_heads_stand_once_and_scanned_pages_are_named(caplog):
    pages = [["Annual report", *(f"{word} {'abcd'[n]}" for word in "wxyz"), str(n)] for n in range(4)]
    text = data("a.pdf", pdf(*pages, None))[0]["text"]
    assert (text.count("Annual report"), text.count("z "), "3" in text) == (1, 4, False)
    assert "only pictures on page 5" in caplog.text


@pytest.mark.parametrize("name", ["a.docx", "a"])
def test_a_word_file_gives_its_heading_paragraphs_and_cells(name):
    table = f"<w:tbl><w:tr><w:tc>{paragraph('Ebb')}</w:tc><w:tc>{paragraph('Flow')}</w:tc></w:tr></w:tbl>"
    core = '<p xmlns:dc="dc"><dc:creator>Ada</dc:creator></p>'
    body = paragraph("Tides", "Heading1") + paragraph("If a &lt;b&gt; c") + table
    (page,) = data(name, docx(body, **{"docProps/core.xml": core}))
    assert (plain(page).title, plain(page).text, page["author"]) == (
        "Tides",
        "If a <b> c\n\nEbb\n\nFlow",
        "Ada",
    )


@pytest.mark.parametrize("name", ["a.xml", "index.html", "feed"])
@pytest.mark.parametrize("feed", [RSS, ATOM, WORDPRESS], ids=["rss", "atom", "wordpress"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_feed_or_an_export_gives_a_document_an_item(name, feed, encoding):
    first, second = data(name, feed.encode(encoding))
    document, aside = plain_parts(parse(first))
    assert (document.id, document.title, document.text) == ("a", "Café & tides", "Ebb and flow.")
    assert (document.url, document.tags, aside) == ("https://example.org/a", ("sea",), "In brief")
    assert iso(timestamp(document.published)) == "2024-03-01T09:00:00Z"
    assert second["id"] == "https://example.org/b"


@pytest.mark.parametrize("feed", [RSS, ATOM, WORDPRESS], ids=["rss", "atom", "wordpress"])
def test_of_a_feed_that_is_cut_short_only_whole_items_are_read(feed):
    assert summary(items("a.xml", feed[: feed.rindex("osts")])) == ["a", "! a.xml"]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
ENTITY = '<!DOCTYPE a [<!ENTITY x "expanded">]>'
BAD = [
    ("a.pdf", pdf(LINES, trailer=LOCK), "encrypted"),
    ("a.pdf", pdf(None), "OCR"),
    ("a.pdf", pdf(LINES)[:300], "cut short"),
    ("a.pdf", b"%PDF-1.4 junk %%EOF", "damaged"),
    ("a.pdf", b"<html>Not found", "no PDF"),
    ("a.pdf", pdf(*[LINES * 10] * 10), "GISTRANK_MAX_DOCUMENT_BYTES"),
    ("a.pdf.gz", gzip.compress(b"%PDF-" + bytes(3_000_000)), "GISTRANK_MAX_FILE_BYTES"),
    ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ("a.docx", docx(paragraph("Ebb"))[:-30], "damaged"),
    ("a.docx", docx("<w:p>"), "damaged"),
    ("a.docx", docx("<w:altChunk/>"), "only attached"),
    ("a.docx", docx(" " * 100_000), "inflates"),
    ("a.docx", docx("", **{"word/media/a.png": bytes(3_000_000)}), "inflates"),
    ("a.docx", docx(paragraph("&x;"), ENTITY), "entities"),
    ("a.xml", ENTITY + ATOM.replace("Costs", "&x;"), "entities"),
    ("a.xml", WORDPRESS.replace("<rss", '<!DOCTYPE a [<!ENTITY x SYSTEM "z.txt">]><rss'), "entities"),
    ("a.xml", '<?xml version="1.0"?><urlset><url>a</url></urlset>', "<urlset> is no RSS"),
    ("a.txt", '<?xml version="1.0"?><svg/>', "<svg> is no RSS"),
    ("a.xml", "", "not well-formed"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BAD, ids=[f"{name} {cause}" for name, _, cause in BAD])
def test_a_bad_file_is_named_with_its_cause_and_the_rest_is_read(name, content, cause):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    Path("z.txt").write_text("Ebb.")
    found = list(read(["."], settings=ReaderSettings(max_document_bytes=10_000, max_file_bytes=1_000_000)))
    assert summary(found) == [f"! {name}", "z.txt"]
    assert cause in found[0].cause


PLUGIN = """
def note(source):
    title, _, text = source.whole_text().partition("\\n")
    return {"title": title, "text": text}

def quotes(source):
    for line in source.whole_text().splitlines():
        yield {"id": str(int(line[0])), "text": line[2:]}
"""


def test_another_package_adds_readers(monkeypatch, tmp_path):
    (package := tmp_path / "lib/notes-1.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Name: notes\nVersion: 1")
    (package / "entry_points.txt").write_text("[gistrank.readers]\nnote = notes:note\nquotes = notes:quotes")
    (package.parent / "notes.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.setattr(registry, "_offered", registry._offered.__wrapped__)
    assert data("a.NOTE", "Tides\nEbb.") == [{"id": "a.NOTE", "title": "Tides", "text": "Ebb."}]
    kept, failed = data("a.quotes.gz", gzip.compress(b"1 Ebb.\nx Flow."))
    assert (kept, failed.origin) == ({"id": "1", "text": "Ebb."}, "a.quotes.gz")
