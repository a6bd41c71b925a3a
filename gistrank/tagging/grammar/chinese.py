"""Chinese words and their parts of speech, by jieba."""

import re

from gistrank.tagging.grammar.roles import HAN_NOUN, HAN_VERB, MODIFIER, NUMBER, OTHER

# Roles of this module alone.
_VERBAL_NOUN, _ADVERB, _SHORT_NOUN = "EXU"
_TAGS = {
    HAN_NOUN: "n nz an ng j l x k g nr nrt nrfg ns nt s",
    MODIFIER: "a b ag h z",
    HAN_VERB: "v vg vd i",
    _VERBAL_NOUN: "vn",
    _ADVERB: "d ad t",
    _SHORT_NOUN: "q",
}
_BY_TAG = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}
# Verbs and nouns that carry a sentence in any field, and are no part of a term.
_EMPTY = frozenset(
    """是 有 为 使 能 会 要 可 到 来 做 用 进行 具有 采用 提出 利用 通过 研究 分析 介绍 探讨 表明 认为 表示
    得到 实现 提高 提供 建立 存在 给出 发现 使用 结合 包括 可以 能够 需要 成为 作为 达到 满足 出现 阐述 论述
    讨论 指出 运用 获得 显示 导致 引起 开展 加强 促进 取得 产生 说明 证明 总结 综述 针对 基于 本文 文章 结果
    结果表明 结论 目的 问题 方面 基础 情况 主要 重要 不同 相关 有效 明显 显著 新 好 较 应 时""".split()
)
_RULES = [
    (re.compile(pattern), role)
    for pattern, role in [
        (f"[{_VERBAL_NOUN}{HAN_VERB}](?<={_ADVERB}.)", OTHER),  # after an adverb, a verb is no noun
        (f"{_VERBAL_NOUN}|{HAN_VERB}(?={_SHORT_NOUN})", HAN_NOUN),  # 充电桩
        (f"{_SHORT_NOUN}(?<=[{HAN_NOUN}{HAN_VERB}{MODIFIER}{_SHORT_NOUN}].)", HAN_NOUN),
        (f"{_SHORT_NOUN}(?<![{NUMBER}{OTHER}].)(?={HAN_NOUN})", MODIFIER),  # 水资源
    ]
]


def resolve(found: str) -> str:
    for pattern, role in _RULES:
        found = pattern.sub(role, found)
    return found


def segment(run: str) -> list[str]:
    import rjieba

    return list(rjieba.cut(run))


def chinese_role(word: str) -> str:
    if word in _EMPTY:
        return OTHER
    role = _dictionary_role(word)
    if (
        role == HAN_NOUN
        and len(word) == 4
        and _dictionary_role(word[:2]) == _dictionary_role(word[2:]) == HAN_VERB
    ):
        return HAN_VERB  # the dictionary calls many set phrases nouns: 持续增长
    return _SHORT_NOUN if role == HAN_NOUN and len(word) == 1 else role


def _dictionary_role(word: str) -> str:
    import rjieba

    tagged = rjieba.tag(word)
    return _BY_TAG.get(tagged[0][1], OTHER) if len(tagged) == 1 else HAN_NOUN
