"""What a file shows its reader is found in an index, and only its prose gives keyphrases."""

from pathlib import Path

from gistrank import Index
from gistrank.readers.paths import read
from tests.readers.files import docx, paragraph, pdf

PAGE = """---
title: Heat pumps
description: About refrigerants
authors: [Lovelace]
---
import Tabs from '@theme/Tabs';

[caption id="attachment_7"]Rooftop[/caption]

!!! warning

    A frozen compressor stops the heat pump.

```sh
pumpctl --defrost
```
"""


def test_all_that_a_reader_sees_is_found():
    Path("pumps.mdx").write_text(PAGE)
    Path("plan.pdf").write_bytes(pdf(["The city will build a desali-", "nation plant."]))
    Path("form.docx").write_bytes(docx(paragraph("Ask for a ﬂoodplain certiﬁcate.")))
    with Index(".portal.db", processes=1) as index:
        assert index.ingest(read(["."])).indexed == 3
        words = "refrigerants Lovelace rooftop compressor --defrost desalination floodplain".split()
        found = [index.search(word, mode="lexical").hits[0].id for word in words]
        phrases = {phrase["text"].lower() for page in index.export() for phrase in page["keyphrases"]}
    assert found == ["pumps.mdx"] * 5 + ["plan.pdf", "form.docx"]
    assert {"desalination plant", "floodplain certificate"} <= phrases
    assert not {"import", "tabs", "caption", "warning", "pumpctl"} & set(" ".join(phrases).split())
