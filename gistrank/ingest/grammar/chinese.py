"""Chinese words and their parts of speech, by jieba."""

import re

_BY_TAG = {
    "n": "H", "nz": "H", "vn": "H", "an": "H", "ng": "H", "j": "H", "l": "H", "x": "H", "k": "H", "g": "H",
    "nr": "H", "nrt": "H", "nrfg": "H", "ns": "H", "nt": "H", "s": "H",
    "a": "J", "b": "J", "ag": "J", "h": "J", "z": "J", "v": "K", "vg": "K", "i": "K", "q": "U",
}  # fmt: skip
# Verbs and nouns that carry a sentence in any field, and are no part of a term.
_EMPTY = frozenset(
    """是 有 为 使 能 会 要 可 到 来 做 用 进行 具有 采用 提出 利用 通过 研究 分析 介绍 探讨 表明 认为 表示 得到
    实现 提高 提供 建立 存在 给出 发现 使用 结合 包括 可以 能够 需要 成为 作为 达到 满足 出现 阐述 论述 讨论 指出
    运用 获得 显示 导致 引起 开展 加强 促进 取得 产生 说明 证明 总结 综述 针对 基于 本文 文章 结果 结论 目的 问题
    方面 基础 情况 主要 重要 不同 相关 有效 明显 显著 新 好 较 应 时""".split()
)


# A noun of one character (U) is no tag alone, but ends or starts a compound: 充电桩, 水资源.
_RULES = [
    (re.compile(pattern), kind)
    for pattern, kind in [("K(?=U)|U(?<=[HKJU].)", "H"), ("U(?<![#x].)(?=H)", "J")]
]


def resolve(kinds: str) -> str:
    for pattern, kind in _RULES:
        kinds = pattern.sub(kind, kinds)
    return kinds


def segment(run: str) -> list[str]:
    import rjieba

    return list(rjieba.cut(run))


def chinese_kind(word: str) -> str:
    import rjieba

    if word in _EMPTY:
        return "x"
    tagged = rjieba.tag(word)
    kind = _BY_TAG.get(tagged[0][1], "x") if len(tagged) == 1 else "H"
    return "U" if kind == "H" and len(word) == 1 else kind
