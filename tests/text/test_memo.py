from gistrank.text import memo
from gistrank.text.memo import Memo


def test_all_memos_share_one_limit_and_stay_right(monkeypatch):
    monkeypatch.setattr(memo, "MAX_WORDS", 100)
    memos = [Memo(str.upper) for _ in range(20)]
    for number in range(1000):
        assert memos[number % 20][f"w{number}"] == f"W{number}"
        assert 0 < sum(map(len, memos)) <= 100
