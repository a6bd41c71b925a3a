"""Chinese words and their parts of speech, by jieba."""

import re

# Kinds of this module alone: E a verb that is often a noun, X an adverb, U a noun of one character.
_TAGS = {
    "H": "n nz an ng j l x k g nr nrt nrfg ns nt s",
    "J": "a b ag h z",
    "K": "v vg vd i",
    "E": "vn",
    "X": "d ad t",
    "U": "q",
}
_BY_TAG = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
# Verbs and nouns that carry a sentence in any field, and are no part of a term.
_EMPTY = frozenset(
    """是 有 为 使 能 会 要 可 到 来 做 用 进行 具有 采用 提出 利用 通过 研究 分析 介绍 探讨 表明 认为 表示
    得到 实现 提高 提供 建立 存在 给出 发现 使用 结合 包括 可以 能够 需要 成为 作为 达到 满足 出现 阐述 论述
    讨论 指出 运用 获得 显示 导致 引起 开展 加强 促进 取得 产生 说明 证明 总结 综述 针对 基于 本文 文章 结果
    结果表明 结论 目的 问题 方面 基础 情况 主要 重要 不同 相关 有效 明显 显著 新 好 较 应 时""".split()
)
_RULES = [
    (re.compile(pattern), kind)
    for pattern, kind in [
        (r"[EK](?<=X.)", "x"),  # after an adverb, a verb is no noun
        (r"E|K(?=U)|U(?<=[HKJUE].)", "H"),  # 充电桩
        (r"U(?<![#x].)(?=H)", "J"),  # 水资源
    ]
]


def resolve(kinds: str) -> str:
    for pattern, kind in _RULES:
        kinds = pattern.sub(kind, kinds)
    return kinds


def segment(run: str) -> list[str]:
    import rjieba

    return list(rjieba.cut(run))


def chinese_kind(word: str) -> str:
    if word in _EMPTY:
        return "x"
    kind = _dictionary_kind(word)
    if kind == "H" and len(word) == 4 and _dictionary_kind(word[:2]) == _dictionary_kind(word[2:]) == "K":
        return "K"  # the dictionary calls many set phrases nouns: 持续增长
    return "U" if kind == "H" and len(word) == 1 else kind


def _dictionary_kind(word: str) -> str:
    import rjieba

    tagged = rjieba.tag(word)
    return _BY_TAG.get(tagged[0][1], "x") if len(tagged) == 1 else "H"
