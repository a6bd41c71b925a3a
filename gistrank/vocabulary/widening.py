"""Other names for what a query says: acronyms, expansions, spellings and merged tags."""

from gistrank.stores.protocol import NO_FILTERS
from gistrank.text.analysis import analyze, is_stop_term, tokens
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.grouping import Grouping
from gistrank.vocabulary.keywords import Name

MAX_WORDS = 6  # in a name
MAX_NAMES = 8


def widen(grouping: Grouping, query: str) -> list[str]:
    """For short queries: the cost grows with the number of words, and a long query needs no help."""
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
    if not spans:
        return []
    among = NO_FILTERS.having("keyphrase", spans)
    found = grouping.generation.facet("form", filters=among, prefixes=[f"{key}|" for key in spans])
    forms = [Name.from_form(form) for form in found]
    rules, names = grouping.rules, []
    for key, text in spans.items():
        if key in rules.heads:
            names += [rules.names[other].label for other in sorted(rules.members[rules.heads[key]] - {key})]
        else:
            # "AID" is the agency. "aid" is too only where no document has it as an ordinary word.
            stressed = text.isupper() and (text == query.strip() or not query.isupper())
            meanings = list(grouping.expansions.get(key, {}).values())[:2]
            names += [one.expansion for one in meanings if stressed or not one.is_also_a_word(forms)]
        definition = grouping.abbreviations.get(key)
        if definition and grouping.head(definition.acronym_key) == grouping.head(key):
            names.append(definition.acronym)
    names += [name.label for name in forms]
    said = {tuple(analyze(text, lang)) for text in spans.values()}
    others = {tuple(analyze(name, lang)): name for name in reversed(names)}
    return [name for terms, name in reversed(others.items()) if terms not in said][:MAX_NAMES]
