from hypothesis import assume, given
from hypothesis import strategies as st

from gistrank.vocabulary.rules import Rules

names = st.lists(st.sampled_from("abcde").map(lambda key: [key] * 3), min_size=1, max_size=3)
logs = st.lists(
    st.tuples(st.sampled_from(["merge", "rename", "split", "block", "unblock"]), names), max_size=12
).map(lambda edits: [{"id": str(n), "kind": kind, "names": names} for n, (kind, names) in enumerate(edits)])


@given(logs)
def test_any_log_puts_each_key_in_one_tag_whose_head_is_a_member(log):
    rules = Rules(log)
    assert sorted(key for members in rules.members.values() for key in members) == sorted(rules.heads)
    for key, head in rules.heads.items():
        assert {key, head} <= rules.members[head]


@given(logs.filter(bool), st.data())
def test_an_undone_rule_leaves_no_trace(log, data):
    rule = data.draw(st.sampled_from(log))
    assume(rule["kind"] != "rename")
    undone = Rules([*log, {"id": "undo", "kind": "undo", "names": [], "target": rule["id"]}])
    assert vars(undone) == vars(Rules([other for other in log if other is not rule]))
