import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.documents import Document
from gistrank.readers.markup import plain_document, plain_parts

STORY = "Heat pumps outsold gas boilers last year, and installers expect the subsidy to lift demand again."


def plain(text, **fields):
    return plain_document(Document(text=text, **fields))


def blocks(text, **fields):
    return plain(text, **fields).text.split("\n\n")


@pytest.mark.parametrize(
    "text",
    [
        "Standard Oil Co <SRD> and Burlington <BR> said <A>, <B> and <P> rose.",
        "If a < b and c > d, or a<b and b>c, then 2 * 3 * 4 = 24 and 2*3*4 too.",
        "A List<T> or Map<K, V> holds items.\n    An indented line stays.",
        "Prices* rose 5%.\n\n*Before tax",
        "Write to <press@example.org> about R&D; see /search?a=1&copy=2.",
        "The <div> element and the <br> element differ.",
        "``We won,'' he said. `Really,' she said.",
        "Call __init__ on snake_case_names; a[i](x) is #1.\n# of units: 4",
        "---\nA paragraph between rules.\n---\nAnother.",
        "- one\n- two\n\nFeature | Status",
        "",
    ],
)
def test_prose_that_resembles_markup_is_left_alone(text):
    document = Document(title=text, text=text)
    assert plain_document(document) is document


@pytest.mark.parametrize(
    "furniture",
    [
        "<nav><a href='/'>Junk</a></nav>",
        "<header><h1>Junk</h1></header>",
        "<div class='cookie-banner'>Junk</div>",
        "<div id='cookieConsent'>Junk</div>",
        "<div class='shareButtons'>Junk</div>",
        "<div id='footer'>Junk</div>",
        "<aside>Junk</aside><footer>Junk</footer>",
        "<script>junk()</script><style>.junk{}</style><!-- junk --><noscript>Junk</noscript>",
        "<div hidden>Junk</div><p style='display: none'>Junk</p>",
        "<ul><li><a href='/a'>Junk</a><li><a href='/b'>More junk</a></ul>",
        f"<section id='comments'>{'<article>Junk and more junk.</article>' * 20}</section>",
        "<form><label>Junk</label><button>Junk</button></form>",
        "<pre><code>junk()</code></pre>",
    ],
)
@pytest.mark.parametrize(
    "layout",
    [
        "{}<p>{}</p>",
        "<main>{}<p>{}</p></main>",
        "<form>{}<div class='content-sidebar-wrap'><p>{}</div></form>",
    ],
)
def test_a_page_gives_only_its_main_content(furniture, layout):
    if ("<form" in furniture and "<form" in layout) or ("<header" in furniture and "<main" in layout):
        furniture = ""  # forms do not nest, and a header inside the content belongs to it
    page = f"<!doctype html><title>Pumps</title><body>{layout.format(furniture, STORY)}"
    assert plain(page, title="Pumps").text == STORY


def test_content_whose_name_sounds_like_furniture_stays():
    page = f"""<html><body><article class="post tag-cookies category-social"><p>{STORY}</p>
        <section id="cookies">Butter</section><div id="social-policy">Pensions</div></article>"""
    document, aside = plain_parts(Document(text=page))
    assert f"{document.text} {aside}".split() == f"{STORY} Butter Pensions".split()


def test_a_page_of_like_articles_keeps_them_all():
    assert blocks("<html><article>First post</article><article>Other post</article>") == [
        "First post",
        "Other post",
    ]


def test_a_page_gives_its_heading_as_the_title_and_only_once():
    page = (
        f"<html><title>Pumps | The Daily</title><header><h1>The Daily</h1></header><h1>Pumps</h1><p>{STORY}"
    )
    assert (plain(page).title, plain(page).text) == ("Pumps", STORY)
    assert (plain(page, title="Given").title, blocks(page, title="Given")) == ("Given", ["Pumps", STORY])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<ul><li>Amazon S3<li>MinIO</ul>", ["Amazon S3", "MinIO"]),
        ("<table><tr><td>Encryption</td><td>stable</td></tr></table>", ["Encryption", "stable"]),
        ("one<br>two<BR>three", ["one", "two", "three"]),
        ("<P>Heat <B>pump</B>s\n  save&nbsp;R&amp;D</P>", ["Heat pumps save R&D"]),
        ("<b>One</b> line.\n\nAnother.", ["One line.", "Another."]),
        (
            "<p>Acme <SRD> has a List<T> and a <script> tag.</p>",
            ["Acme <SRD> has a List<T> and a <script> tag."],
        ),
        ("&lt;p&gt;Heat &amp;amp; light&lt;/p&gt;", ["Heat & light"]),
        ("It&#8217;s AT&amp;T", ["It’s AT&T"]),
        ("<!-- wp:paragraph --><p>Tide</p><!-- /wp:paragraph -->", ["Tide"]),
        ("before<div class='ad'>Buy</div>after", ["before", "after"]),
        ("## Stores\n- Amazon S3\n- MinIO", ["Stores", "Amazon S3", "MinIO"]),
        ("| A | B |\n|---|---|\n| c | d |", ["A", "B", "c", "d"]),
        ("A **bold** and _slanted_ word", ["A bold and slanted word"]),
        ("See [the\nguide](https://example.org/a_(b)) ![badge](b.svg)", ["See the guide"]),
        ("See [it][1].\n\n[1]: https://example.org", ["See it."]),
        ("Run\n```sh\nmake all\n```\nnow.", ["Run", "now."]),
        ("Set `pool_mode` with `x = f(1)`.", ["Set pool_mode with …."]),
        ("---\nlayout: docs\n---\nAt <https://example.org> or www.example.org/a", ["At … or …"]),
        ("+++\ndraft = true\n+++\n:::note\nMind {{< ref x >}}it\n:::", ["Mind it"]),
        ("## A\n{% highlight ruby %}\nputs 1\n{% endhighlight %}\nB", ["A", "B"]),
        ("## A\n\n    Indented prose stays.", ["A", "Indented prose stays."]),
        ("cafe\u0301\xa0bar\r\n\r\n\x1b[31mhy\xadphen\x1b[0m", ["café bar", "hyphen"]),
    ],
)
def test_markup_goes_and_boundaries_stay(text, expected):
    assert blocks(text) == expected


def test_tags_nested_without_end_lose_no_text():
    assert plain("<html>" + "<div><ul><li>tide" * 20_000).text.split() == ["tide"] * 20_000


def test_a_first_heading_is_the_title_of_markdown():
    document = plain("# Pooling\n\nText.\n\n    code()", format="markdown")
    assert (document.title, document.text) == ("Pooling", "Text.")


@pytest.mark.parametrize(
    "title", ["<em>R&amp;D</em> costs", "R&amp;amp;D&nbsp;costs", "**R&D** costs", "# R&D `costs`"]
)
def test_titles_lose_their_markup(title):
    assert plain("", title=title).title == "R&D costs"


def test_format_settles_how_a_text_is_read():
    text = "<b>a</b> **b** &amp;"
    assert [plain(text, format=kind).text for kind in ("text", "html", "markdown")] == [
        text,
        "a **b** &",
        "a b &",
    ]


PIECES = """<p> </p> <html> <frameset> <table> <td> <pre> <code> </code> <h1> <main> <nav> <svg>
<!-- --> <a href=x> <body hidden> <template> & &lt;/ &#1; ** ` ``` # [ ](x.y) --- | word"""


@given(
    st.lists(st.sampled_from([*PIECES.split(), "\n", " "]) | st.text(max_size=2), max_size=30).map("".join)
)
def test_any_text_gives_plain_text_that_a_second_pass_keeps(text):
    for kind in (None, "html", "markdown"):
        once = plain(text, title=text, format=kind)
        assert "\x01" not in once.text + once.title
        assert plain_document(once) == once
