"""A PDF file, as one page of plain text."""

import logging
import re
import threading
from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import PurePath

import pypdfium2 as pdfium

from gistrank.errors import InputError
from gistrank.readers.source import Source
from gistrank.records import Json

_ONE_AT_A_TIME = threading.Lock()  # PDFium must never be called from two threads at once
_NO_TITLE = re.compile(
    r"\W*|\(?(?:untitled.*|anonymous|unspecified|unknown)\)?|microsoft \w+ - .*"
    r"|.*\.(?:pdf|docx?|pptx?|xlsx?|odt|rtf|indd|qxd|dvi|tex|txt|html?)",
    re.I,
)
_DATE = re.compile(r"(?:D:)?((?:19|20)\d\d)(\d\d)(\d\d)")
_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd\ue000-\uf8ff]")
_ITEM = re.compile(r"[•▪●◦\uf0b7]|\d+(?:\.\d+)+\.? [A-Z][a-z]")  # of a list, or a numbered heading
_FULL_LINE = 0.7  # of the usual width; a shorter line ends a paragraph or is a heading
_LONGEST_TITLE = 150
_MARGIN = 2  # lines at a page's head and foot, where running heads and page numbers stand


def read_pdf(source: Source) -> Json:
    data = source.whole_bytes()
    if b"%PDF-" not in data[:1024]:
        raise InputError("is no PDF file")
    if b"%%EOF" not in data[-1 << 16 :]:
        raise InputError("is cut short: a PDF file ends with %%EOF")
    try:
        with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(data)) as document:
            pages, declared = _pages(document, source), document.get_metadata_dict()
    except pdfium.PdfiumError as error:
        if re.search("password|security", str(error), re.IGNORECASE):
            raise InputError("is encrypted; save a copy with no password") from None
        raise InputError(f"is damaged: {error}") from None
    text = _paragraphs(_without_running_heads(pages))
    if not text:
        raise InputError("has no text, as a scan has none; run it through OCR first")
    if len(_UNMAPPED.findall(text)) > len(text) / 4:
        raise InputError("has fonts that do not say which letters they draw; run it through OCR first")
    if scanned := [str(number) for number, lines in enumerate(pages, 1) if lines is None]:
        logging.getLogger(__name__).warning(
            "%s has only pictures on page %.100s. To have a scan read, run it through OCR.",
            source.name,
            ", ".join(scanned),
        )
    fields = _fields(declared, text, source.name)
    return fields | {"text": text.removeprefix(f"{fields['title']}\n\n"), "format": "text"}


def _pages(document: pdfium.PdfDocument, source: Source) -> list[list[str] | None]:
    """Each page's lines, or None for a page of pictures alone."""
    pages: list[list[str] | None] = []
    size = 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as letters:
            # PDFium marks a hyphen at a line's end, and leaves the line break out.
            text = re.sub(r"[\x02\ufffe]", "-\n", letters.get_text_range())
            lines = [line.strip() for line in text.splitlines() if line.strip()]
            pages.append(
                None if not lines and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])) else lines
            )
        if (size := size + len(text)) > source.limit:
            raise source.too_large()
    return pages


def _without_running_heads(pages: list[list[str] | None]) -> list[str]:
    """A short line that most pages begin or end with, but for its figures, is kept once."""

    def margins(lines: list[str]) -> dict[int, str]:
        if len(lines) <= 2 * _MARGIN:
            return {}
        places = [*range(_MARGIN), *range(len(lines) - _MARGIN, len(lines))]
        return {place: re.sub(r"^\d+ ?| ?\d+(?: ?(?:of|/) ?\d+)?$", "", lines[place]) for place in places}

    counts = Counter(pattern for lines in pages for pattern in set(margins(lines or []).values()))
    running = {pattern for pattern, count in counts.items() if count > max(2, len(pages) / 3)}
    kept, seen = [], {""}
    for lines in filter(None, pages):
        heads = {place: pattern for place, pattern in margins(lines).items() if pattern in running}
        kept += [line for place, line in enumerate(lines) if place not in heads or heads[place] not in seen]
        seen.update(heads.values())
    return kept


def _paragraphs(lines: list[str]) -> str:
    """A PDF has only lines. A paragraph ends with a short one, unless the next goes on in lower case."""
    widths = sorted(map(len, lines))
    full = _FULL_LINE * widths[len(widths) * 3 // 4] if widths else 0

    def end(line: str, following: str) -> str:
        if (len(line) < full and not following[:1].islower()) or _ITEM.match(following):
            return "\n\n"
        return "\n" if line.endswith("-") else " "

    return "".join(line + end(line, following) for line, following in pairwise([*lines, ""])).strip()


def _fields(declared: dict[str, str], text: str, name: str) -> Json:
    """Programs fill a missing title with a file's name. A short first paragraph is a better one."""
    title, first = declared["Title"].strip(), text.partition("\n")[0]
    if _NO_TITLE.fullmatch(title):
        title = (
            first if len(first) <= _LONGEST_TITLE and not first.endswith((".", "-")) else PurePath(name).stem
        )
    date = _DATE.match(declared["CreationDate"])
    found = {
        "author": declared["Author"],
        "description": declared["Subject"],
        "keywords": declared["Keywords"],
    }
    found = {key: value.strip() for key, value in found.items() if not _NO_TITLE.fullmatch(value.strip())}
    return {"title": title} | found | ({"date": "-".join(date.groups())} if date else {})
