import json

from hypothesis import given
from hypothesis import strategies as st

from gistrank.plugin import rawjson

TEXTS = st.text('ab"\\{}[],: \né\ud83d')
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(TEXTS | st.just("ours"), VALUES, max_size=4), st.sampled_from([None, 0, 2]))
def test_an_object_is_taken_apart_and_put_together_with_no_change_of_meaning(value, indent):
    text = f" {json.dumps(value, indent=indent)}\n"
    others = {key: held for key, held in value.items() if key != "ours"}
    assert json.loads(rawjson.joined(rawjson.members(text))) == value
    assert json.loads(rawjson.with_member(text, "ours", "1")) == others | {"ours": 1}
    assert json.loads(rawjson.with_member(text, "ours", None)) == others
    listed = json.dumps(list(value.values()), indent=indent)
    assert [json.loads(element) for element, _ in rawjson.elements(listed)] == list(value.values())
    nested = json.dumps(value | {"ours": value | {"ours": [1, 2]}}, indent=indent)
    assert [held for _, held in rawjson.elements(nested, rawjson.find(nested, "ours", "ours"))] == [1, 2]


def test_numbers_keep_their_digits():
    text = '{"a": 1.10, "ours": {}, "b": [1e400, 0.12345678901234567890123]}'
    assert (
        rawjson.with_member(text, "ours", "2") == '{"a":1.10,"b":[1e400, 0.12345678901234567890123],"ours":2}'
    )
