"""Write a file and read it; and small PDF and Word files, made by hand."""

import io
import zipfile
from pathlib import Path

from gistrank.readers.paths import read
from gistrank.readers.source import Record


def items(name, content, settings=None, **fields):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read([name], fields, settings))


def data(name, content, **fields):
    return [getattr(item, "data", item) for item in items(name, content, **fields)]


def summary(found):
    return [item.data["id"] if isinstance(item, Record) else f"! {item.origin}" for item in found]


def pdf(*pages, info="", trailer=""):
    """Each page is a list of lines, or None for a picture."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<<{info}>>",
    ]
    for lines in pages:
        shown = "BT /F 10 Tf 12 TL 50 750 Td " + " ".join(f"({line}) Tj T*" for line in lines or ()) + " ET"
        content = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q" if lines is None else shown
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/Contents {len(objects)} 0 R/Resources<</Font<</F 3 0 R>>>>>>"
        )
    kids = " ".join(f"{6 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<</Type/Pages/MediaBox[0 0 612 792]/Count {len(pages)}/Kids[{kids}]>>"
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R{trailer}>>\n"
    return f"{text}{table}{end}startxref\n{len(text)}\n%%EOF\n".encode()


def paragraph(text, style=None):
    styled = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{styled}<w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(body, prolog="", **members):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    members["word/document.xml"] = f"{prolog}<w:document {namespace}><w:body>{body}</w:body></w:document>"
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()
