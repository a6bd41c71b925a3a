"""A tag model as an index keeps it: NumPy's `npz`, with plain arrays and one of JSON. Nothing is pickled."""

import io
import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gistrank.records import Json
from gistrank.stores.protocol import IndexRecord
from gistrank.vocabulary.keywords import Name
from gistrank.vocabulary.model.subjects import Subjects
from gistrank.vocabulary.model.suggesting import TagModel
from gistrank.vocabulary.report import Learned

if TYPE_CHECKING:
    from gistrank.vocabulary.model.house import House

MODEL_VERSION = 7  # raise it with any change to the arrays or their meaning, so that indexes learn again


class Basis(NamedTuple):
    """What a model was learned from."""

    under: str
    documents: int
    examples: int
    corrections: int
    taught_list: str


def conditions(record: IndexRecord) -> str:
    """A model serves only the vectors, terms and keys that it was learned under."""
    return f"{MODEL_VERSION} {record.analysis} {record.model} {record.revision}"


@dataclass(frozen=True)
class Edition:
    """Its parts are read when first needed. Number 0 has none."""

    number: int
    packed: bytes

    def basis(self, record: IndexRecord) -> Basis | None:
        """None if it is no model for that generation."""
        fits = self.number and self._header["basis"][0] == conditions(record)
        return Basis(*self._header["basis"]) if fits else None

    def names(self, kind: str) -> list[Name]:
        """`names` or `retired`, which every version of the model has."""
        return [Name(*name) for name in self._header[kind]] if self.number else []

    @property
    def report(self) -> Json:
        return dict(self._header["report"])

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(name.key for name in self.names("names"))

    @cached_property
    def model(self) -> TagModel:
        with np.load(io.BytesIO(self.packed)) as file:
            arrays = {name: file[name] for name in file.files}
        arrays = {
            name: a.astype(np.float32 if a.dtype.kind == "f" else np.int32) for name, a in arrays.items()
        }
        aliases = {Name(*name): place for name, place in self._header["aliases"]}
        subjects = Subjects(
            self.names("names"), aliases, arrays["centre"], arrays["meanings"], arrays["namers"]
        )
        house = _house(self._header, arrays) if "dual" in arrays else None
        return TagModel(subjects, house, arrays["fitness"], self.names("retired"))

    @cached_property
    def _header(self) -> Json:
        with np.load(io.BytesIO(self.packed)) as file:
            return dict(json.loads(file["header"].tobytes()))


def pack(model: TagModel, basis: Basis, learned: Learned) -> bytes:
    subjects = model.subjects
    header: Json = {
        "basis": basis,
        "report": learned.to_json(),
        "names": subjects.names,
        "aliases": list(subjects.aliases.items()),
        "retired": model.retired,
    }
    arrays: dict[str, Any] = {"centre": subjects.centre, "fitness": model.fitness}
    large = {"meanings": subjects.meanings, "namers": subjects.namers}
    if house := model.house:
        reader, examples = house.reader, house.examples
        header |= {"terms": reader.terms.terms, "f1": house.f1, "familiar": house.familiar}
        arrays |= {"idf": reader.terms.idf, "named": examples.named, "weights": house.weights}
        large |= {"name_vectors": reader.name_vectors, "vectors": examples.vectors, "dual": examples.dual}
        for name, rows in (
            ("name_rows", reader.name_rows),
            ("rows", examples.rows),
            ("labels", examples.labels),
        ):
            arrays |= {f"{name}_columns": rows.indices.astype(np.uint16), f"{name}_ends": rows.indptr}
            large[name] = rows.data
    arrays |= {name: array.astype(np.float16) for name, array in large.items()}
    packed = io.BytesIO()
    np.savez(packed, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return packed.getvalue()


def _house(header: Json, arrays: dict[str, Any]) -> "House":
    from scipy.sparse import csr_array

    from gistrank.vocabulary.model.house import Examples, House, Reader
    from gistrank.vocabulary.model.terms import Terms

    def sparse(name: str, width: int) -> csr_array:
        ends = arrays[f"{name}_ends"]
        return csr_array((arrays[name], arrays[f"{name}_columns"], ends), (len(ends) - 1, width))

    terms, dual = Terms(header["terms"], arrays["idf"]), arrays["dual"]
    width = len(terms.terms) + 1
    reader = Reader(terms, sparse("name_rows", width), arrays["name_vectors"])
    labels = sparse("labels", dual.shape[1])
    examples = Examples(sparse("rows", width), arrays["vectors"], labels, dual, arrays["named"])
    return House(reader, examples, arrays["weights"], header["f1"], header["familiar"])
