"""Other names for what a query says: acronyms, expansions, spellings and merged tags."""

from gistrank.text.analysis import analyze, is_stop_term, tokens
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.grouping import Grouping, having
from gistrank.vocabulary.keywords import Name

MAX_WORDS = 6  # in a name
MAX_NAMES = 8
SHORT_QUERY = 4  # words. Spellings cost a trip to the store, and a longer query has other words to go by.


def widen(grouping: Grouping, query: str) -> list[str]:
    if not grouping.languages:
        return []
    lang = grouping.languages[0]
    words = tokens(query, lang)
    content = [not is_stop_term(word.term, lang) for word in words]
    spans = {
        tag_key(text, lang): text
        for end in range(len(words), 0, -1)
        for start in range(max(end - MAX_WORDS, 0), end)
        if content[start] and content[end - 1] and (text := query[words[start].start : words[end - 1].end])
    }
    spans.pop("", None)
    rules, names = grouping.rules, []
    for key in spans:
        if key in rules.heads:
            names += [rules.names[other].label for other in sorted(rules.members[rules.heads[key]] - {key})]
        else:
            names += [found.expansion for found in list(grouping.expansions.get(key, {}).values())[:2]]
        found = grouping.abbreviations.get(key)
        if found and grouping.head(found.acronym_key) == grouping.head(key):
            names.append(found.acronym)
    if spans and len(words) <= SHORT_QUERY:
        forms = grouping.generation.facet(
            "form", filters=having(spans), prefixes=[f"{key}|" for key in spans]
        )
        names += [Name.from_form(form).label for form in forms]
    said = {tuple(analyze(text, lang)) for text in spans.values()}
    others = {tuple(analyze(name, lang)): name for name in reversed(names)}
    return [name for terms, name in reversed(others.items()) if terms not in said][:MAX_NAMES]
