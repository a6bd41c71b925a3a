"""Which phrase implies which (Mirkin and Chernyak).

T(p) is the set of documents in which p scores at least a threshold. There is an edge a -> b where
|T(a) and T(b)| / |T(a)| reaches the confidence asked for.
"""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from gistrank.records import Json
from gistrank.topics.matrix import Matrix

CONFIDENCE = 0.6
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Edge:
    source: str
    target: str
    confidence: float
    documents: int  # that hold both


@dataclass(frozen=True, slots=True)
class Graph:
    nodes: dict[str, int]  # phrase -> its documents
    edges: list[Edge]  # the surest first

    def to_json(self) -> Json:
        nodes = [{"id": phrase, "documents": count} for phrase, count in self.nodes.items()]
        return {"directed": True, "multigraph": False, "nodes": nodes, "edges": list(map(asdict, self.edges))}

    def write_graphml(self, path: Path) -> None:
        root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
        keys = {"label": ("node", "string"), "documents": ("node", "int")}
        keys |= {"confidence": ("edge", "double"), "shared": ("edge", "int")}
        for name, (owner, kind) in keys.items():
            ElementTree.SubElement(
                root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind}
            )
        graph = ElementTree.SubElement(root, "graph", edgedefault="directed")

        def add(kind: str, attributes: dict[str, str], **data: object) -> None:
            element = ElementTree.SubElement(graph, kind, attributes)
            for key, value in data.items():
                ElementTree.SubElement(element, "data", key=key).text = _NOT_XML.sub("\ufffd", str(value))

        ids = {phrase: f"n{number}" for number, phrase in enumerate(self.nodes)}
        for phrase, count in self.nodes.items():
            add("node", {"id": ids[phrase]}, label=phrase, documents=count)
        for edge in self.edges:
            ends = {"source": ids[edge.source], "target": ids[edge.target]}
            add("edge", ends, confidence=edge.confidence, shared=edge.documents)
        ElementTree.indent(root)
        ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def phrase_graph(matrix: Matrix, threshold: float, confidence: float = CONFIDENCE) -> Graph:
    holders = matrix.holders(threshold)
    sizes = np.diff(holders.indptr)
    shared = (holders @ holders.T).tocoo()
    sure = shared.data.astype(float) / sizes[shared.row]
    kept = (sure >= confidence) & (shared.row != shared.col)
    edges = [
        Edge(matrix.phrases[source], matrix.phrases[target], float(share), int(count))
        for source, target, share, count in zip(
            shared.row[kept], shared.col[kept], sure[kept], shared.data[kept], strict=True
        )
    ]
    edges.sort(key=lambda edge: (-edge.confidence, -edge.documents, edge.source, edge.target))
    return Graph(
        {phrase: int(size) for phrase, size in zip(matrix.phrases, sizes, strict=True) if size}, edges
    )
