"""The facet `tag_model`: what a document's tags were worked out under. Its counts tell what is out of date.

value              the document
model NUMBER LIST  was tagged by that model, and under that edition of the imported list
settled HASH       has those corrections
kept KEY           has that keyphrase as a tag, because a rule names it
example            has editors' tags
new NUMBER         was written since that model was learned; `new example NUMBER` if it has editors' tags
"""

import hashlib
from collections.abc import Mapping

from gistrank.vocabulary.keywords import Name

MODEL, SETTLED, KEPT = CONDITIONS = "model ", "settled ", "kept "
EXAMPLE = "example"


def new_stamps(number: int) -> tuple[str, str]:
    """Of any document, and of an example."""
    return f"new {number}", f"new example {number}"


def model_stamp(number: int, list_edition: int) -> str:
    return f"{MODEL}{number} {list_edition}"


def stamped(stamp: str) -> tuple[int, int]:
    _, number, list_edition = stamp.split()
    return int(number), int(list_edition)


def settled_stamp(id: str, settled: Mapping[Name, bool]) -> str:
    return SETTLED + hashlib.blake2b(ascii((id, list(settled.items()))).encode(), digest_size=8).hexdigest()
