import gzip

import pytest

from gistrank.errors import InputError
from gistrank.evaluation.measures import Judgments
from gistrank.evaluation.trec import read_qrels, read_queries

PLAIN = "1 0 a 2\n1 0 b 0\n2 0 c 1\n"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode(),
        PLAIN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        gzip.compress(PLAIN.encode()),
        b"query-id\tcorpus-id\tscore\n1\ta\t2\n1\tb\t0\n2\tc\t1\n",
        b'query;doc;grade\n1;"a";2.0\n;;\n1;b;-1\n2;c;1',
        b"1,Q0,a,2\n2,Q0,c,1\n",
    ],
)
def test_judgments_read_the_same_however_they_were_saved(tmp_path, content):
    (path := tmp_path / "qrels").write_bytes(content)
    assert read_qrels(path) == {"1": Judgments({"a": 2}), "2": Judgments({"c": 1})}


def test_a_second_column_that_varies_holds_subtopics(tmp_path):
    (path := tmp_path / "qrels").write_text("1 1 a 1\n1 2 a 1\n1 2 b 1\n")
    assert read_qrels(path)["1"].subtopics == {"a": {"1", "2"}, "b": {"2"}}


def test_a_broken_line_is_named(tmp_path):
    (path := tmp_path / "qrels").write_text("1 0 a 1\n1 0 b yes\n")
    with pytest.raises(InputError, match="qrels:2: expected QUERY"):
        read_qrels(path)


def test_queries_need_a_text_and_an_id_of_their_own(tmp_path):
    (path := tmp_path / "q.jsonl").write_text('{"_id": 1, "Query": "oil"}\n')
    assert read_queries(path) == {"1": "oil"}
    for line, cause in (
        ('{"id": 2}', "needs an id and a text"),
        ('{"id": "1", "text": "gas"}', "earlier query"),
    ):
        path.write_text('{"id": 1, "text": "oil"}\n' + line)
        with pytest.raises(InputError, match=f"q.jsonl:2: .*{cause}"):
            read_queries(path)
