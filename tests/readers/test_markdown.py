"""Markdown as site generators write it, and what stays searchable beside the prose."""

import pytest

from gistrank.documents import Document
from gistrank.readers.markup import plain_parts


def parts(text, format="markdown", **fields):
    document, aside = plain_parts(Document(title="Guide", text=text, format=format, **fields))
    return document.text.split("\n\n"), sorted(aside.split("\n\n")) if aside else []


MKDOCS = [
    ("!!! warning\n\n    Back up the **ledger**.\n\nThen go on.", ["Back up the ledger.", "Then go on."], []),
    ('??? tip "Cold starts"\n    Warm the cache.', ["Cold starts", "Warm the cache."], []),
    ('???+ info inline end ""\n\tWarm the cache.', ["Warm the cache."], []),
    (
        '=== "Linux"\n\n    Use apt.\n\n    ```sh\n    apt install tide\n    ```\n\n'
        '=== "macOS"\n    Use brew.',
        ["Linux", "Use apt.", "macOS", "Use brew."],
        ["apt install tide"],
    ),
    (
        "1. Start\n\n    !!! note\n\n        Outer.\n\n"
        '        === "A"\n\n            Inner.\n\n                code()',
        ["Start", "Outer.", "A", "Inner."],
        ["code()"],
    ),
    ("/// note | Mind this\nThe gap.\n///", ["Mind this", "The gap."], []),
    ("[Join](a.md){ .md-button } :material-check: with ++ctrl+c++ ==now==", ["Join with ctrl+c now"], []),
    ('[TOC]\n\nTides[^1]\n\n--8<-- "more.md"\n\n[^1]: Twice a day.', ["Tides", "Twice a day."], []),
    ("Use TLS.\n\n*[TLS]: Transport Layer Security", ["Use TLS."], ["Transport Layer Security"]),
    ('<div class="grid" markdown>\n    **Fast** start\n</div>', ["Fast start"], []),
]
DOCUSAURUS = [
    (
        "import Tabs from '@theme/Tabs';\nimport {\n  A,\n  B,\n} from 'x';\nimport './a.css';\n\n"
        "export const Tint = ({children}) => (\n  <span>\n\n    {children}\n  </span>\n);\n\nTides turn.",
        ["Tides turn."],
        [],
    ),
    (
        "<Tabs values={[{label: 'x', on: () => 1}]}>\n  <TabItem value='a' label=\"Apple pie\">\n"
        "    Bake it **slowly**.\n\n    Serve warm.\n  </TabItem>\n</Tabs>",
        ["Bake it slowly. ", "Serve warm."],
        ["Apple pie", "x"],
    ),
    (":::tip[Save time]\n\nCache it.\n\n:::", ["Save time", "Cache it."], []),
    (
        "## Tides {#tides}\n\nA <Tint c={{a: 1}}>red</Tint> sky {/* todo */}<Toc />",
        ["Tides", "A red sky"],
        [],
    ),
    (
        "import duties rose.\n\nexport default risk fell.",
        ["import duties rose.", "export default risk fell."],
        [],
    ),
    ("A List<String> of `<Tabs a='b'>`.", ["A List<String> of …."], ["<Tabs a='b'>"]),
    ("<details>\n<summary>More</summary>\n    A **deep** end.\n</details>", ["More", "A deep end."], []),
]
HUGO_AND_JEKYLL = [
    ('See [it]({{< ref "a.md" >}} "Title") and [that][1].\n\n[1]: {{ site.url }}', ["See it and that."], []),
    ('{{< figure src="a b.png" caption="Low tide" >}}\n\nEbb.', ["Ebb."], ["Low tide"]),
    ('{{< quote text="Stem the flow first." cite="Ada" >}}', ["Stem the flow first."], ["Ada"]),
    ("{{% notice tip %}}\n    Mind the gap.\n{{% /notice %}}", ["Mind the gap."], []),
    ("{{< highlight go >}}\nx := 1\n{{< /highlight >}}\nDone.", ["Done."], ["x := 1"]),
    ("A{% comment %} secret {% endcomment %} tide.\n{: .lead }", ["A tide."], []),
    (
        "{% raw %}\n```\n{{ user.name }}\n```\n{% endraw %}\nSet `{{ a }}`.",
        ["Set …."],
        ["{{ a }}", "{{ user.name }}"],
    ),
    ('{\n  "title": "Tides",\n  "description": "All of them"\n}\n\nEbb.', ["Ebb."], ["All of them"]),
]
ANY = [
    ("1. ```sh\n   make --a-flag\n   ```\n2. Then rest.", ["Then rest."], ["make --a-flag"]),
    ("````md\n```\ninner\n```\n````\nAfter.", ["After."], ["```\ninner\n```"]),
    ("```\nNever closed, and still prose.", ["Never closed, and still prose."], []),
    ("At https://example.org/tides now.", ["At … now."], ["https://example.org/tides"]),
    ("$$\ne = mc^2\n$$\nIt costs $5 or $6 at 10:30:15.", ["It costs $5 or $6 at 10:30:15."], ["e = mc^2"]),
    ("---\nauthors: [{name: Ada Byron}]\nlayout: post\n---\nEbb.", ["Ebb."], ["Ada Byron"]),
]


@pytest.mark.parametrize(("text", "prose", "aside"), MKDOCS + DOCUSAURUS + HUGO_AND_JEKYLL + ANY)
def test_prose_is_kept_whole_and_the_rest_goes_aside(text, prose, aside):
    assert parts(text) == ([block.strip() for block in prose], aside)


@pytest.mark.parametrize("opening", ["!!! warning", "??? tip", '=== ""'])
def test_a_call_out_shows_that_a_text_is_markdown(opening):
    assert parts(f"{opening}\n    Mind the gap.", format=None) == (["Mind the gap."], [])


@pytest.mark.parametrize("format", [None, "html", "markdown"])
def test_wordpress_shortcodes_leave_their_prose(format):
    text = (
        'He said [sic] it [mean age=45].\n\n[caption id="a7" align="left"]<img src="a.png"> Low tide'
        '[/caption]\n\n[gallery ids="1,2"][row][column width="1/2"]Ebb and flow.[/column][/row]\n\n'
        '[code lang="c"]if (a < b) go();[/code]'
    )
    assert parts(text, format) == (
        ["He said [sic] it [mean age=45].", "Ebb and flow."],
        ["Low tide", "if (a < b) go();"],
    )


def test_listings_and_captions_of_html_go_aside():
    text = "<p>Run <code>a --b c</code>.<pre><code>make all</code></pre><figcaption>Low tide</figcaption>"
    assert parts(text, "html") == (["Run …."], ["Low tide", "a --b c", "make all"])


def test_a_description_and_authors_can_be_found():
    metadata = {"Description": "On <b>tides</b>", "authors": ["Ada", {"name": "Grace"}], "layout": "post"}
    assert parts("Ebb.", None, metadata=metadata) == (["Ebb."], ["Ada", "Grace", "On tides"])


@pytest.mark.parametrize(
    ("text", "prose", "aside"),
    [
        ("A desali-\nnation plant", "A desalination plant", ["desali-nation"]),
        ("A desali\xad\nnation plant", "A desalination plant", []),
        ("Re-\nport the report", "Report the report", []),
        ("A co-op, a co-\nop", "A co-op, a co-op", []),
        ("A well- \nkept Anglo-\nSaxon hall", "A well-kept Anglo-Saxon hall", ["wellkept"]),
        ("Pre-\nand post-war, 1990-\n1995 -\nso", "Pre- and post-war, 1990-\n1995 -\nso", []),
        ("ﬂoodplain certiﬁcate, m²", "floodplain certificate, m²", []),
    ],
)
def test_words_are_whole_however_they_were_typeset(text, prose, aside):
    assert parts(text, None) == parts(text, "text") == ([prose], aside)


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    "unit",
    [
        "{{ ",
        "{% ",
        "<Tab ",
        '<Tab a="',
        "`a ``",
        "```a\n",
        "[a b='",
        "[code][/code",
        "{/* ",
        "ab-\n",
        "> ",
        "*[",
    ],
)
def test_marks_that_never_end_take_no_more_than_linear_time(unit):
    assert "end" in "".join(map(str, parts(unit * 40_000 + "\n\nend")))
