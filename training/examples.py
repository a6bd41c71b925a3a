"""What the network is shown: labelled sentences, changed at random, and new ones made from their parts.

The teacher is weakest where a verb looks like a noun, and in headlines. A clause that is put together from
a known subject, verb and object has the right labels whatever its words look like.
"""

import calendar
import random
from collections import Counter, defaultdict
from itertools import groupby

from gistrank.tagging.grammar import roles
from gistrank.tagging.grammar.casing import doubtful_places
from gistrank.tagging.grammar.english import CASINGS, DOUBT
from gistrank.tagging.grammar.words import BREAK, FULL_STOP
from training.labels import ARGUMENTS, NOMINAL

MADE_UP = 0.7  # made-up sentences for each real one
SMALL = frozenset("a an the of in on for to and or with at by from as 's".split())


def other(text, role=roles.OTHER):
    return [(word, role) for word in text.split()]


def flattened(items):
    """A list to draw from, in which each item stands about the square root of its count times."""
    return [item for item, count in Counter(items).items() for _ in range(round(count**0.5))]


class Examples:
    def __init__(self, sentences, seed=0):
        self.random = random.Random(seed)
        self.real = [[(word.text, word.role) for word in words[1:]] for words in sentences]
        parts = defaultdict(list)
        for words in sentences:
            for name, part in self._parts(words):
                parts[name].append(part)
        nouns, verbs = Counter(parts["noun"]), Counter(parts["transitive"] + parts["intransitive"])
        parts["either"] = list((nouns & verbs).elements())
        parts["body"] = [word for word in parts["body"] if nouns[word.lower()] > 5]
        self.parts = {name: flattened(found) for name, found in parts.items()}
        self.parts |= {"month": calendar.month_name[1:], "day": [*calendar.day_name, "Day", "Day", "Week"]}

    @staticmethod
    def _parts(words):
        for inside, group in groupby(words, lambda word: word.role in roles.IN_PHRASE):
            run = [word for word in group if inside]
            while run and run[0].role == roles.LOOSE:
                del run[0]
            found = "".join(word.role for word in run)
            if not run or found[-1] not in NOMINAL or roles.LAST_NOUN in found or roles.LOOSE in found:
                continue
            phrase = tuple((word.text, word.role) for word in run)
            if set(found) == {roles.PERSON} and len(run) == 2:
                yield "person", phrase
            elif found[0] in roles.NAMES and found[-1] in roles.NAMES:
                yield "linked" if roles.LINK in found else "name", phrase
                if run[0].entity == "ORG" and len(run) > 2 and run[-1].text.istitle():
                    yield "opening", run[0].text
                    if run[1].text in ("of", "for") or roles.LINK not in found:
                        yield "body", run[0 if roles.LINK in found else -1].text
            elif run[-1].dep in ARGUMENTS and run[-1].tag in ("NN", "NNS") and len(run) < 4:
                yield "plural" if run[-1].tag == "NNS" else "singular", phrase
        with_object = {word.head for word in words if word.dep == "dobj"}
        for at, word in enumerate(words):
            if word.text.isalpha() and word.text.islower() and word.text not in ("be", "am", "are", "have"):
                if word.tag in ("VB", "VBP"):
                    yield "transitive" if at in with_object else "intransitive", word.text
                elif word.role == roles.PREPOSITION and word.dep == "prep":
                    yield "preposition", word.text
                elif word.role == roles.NOUN and (word.tag == "NN" or word.dep == "compound"):
                    yield "noun", word.text
                elif word.role == roles.MODIFIER:
                    yield "modifier", word.text
                elif word.tag in ("WP", "PRP", "WRB", "RP"):
                    yield "small", word.text

    def epoch(self):
        """(the word as the network sees it, its role, its casing or None), in one long sequence."""
        sentences = [self._varied(sentence) for sentence in self.real]
        sentences += [self._made_up() for _ in range(int(MADE_UP * len(sentences)))]
        self.random.shuffle(sentences)
        return [word for sentence in sentences for word in self._shown(sentence)]

    def _draw(self, name):
        return self.random.choice(self.parts[name])

    def _chance(self, share):
        return self.random.random() < share

    def _varied(self, sentence):
        if self._chance(0.1):  # as in a headline or a note
            return [word for word in sentence if word[0] not in ("a", "an", "the")]
        return sentence

    def _name(self):
        kinds = {"person": 5, "name": 5, "linked": 3, "body": 3, "numbered": 1, "day": 0.5, "band": 0.15}
        [kind] = self.random.choices(list(kinds), kinds.values())
        if kind == "body":
            return other("the") + self._body()
        if kind == "numbered":
            number = str(int(2 ** self.random.uniform(0, 10)))
            return [
                *(self._draw("name")[:1] if self._chance(0.6) else self._title("noun")),
                (number, roles.NAME),
            ]
        if kind == "day":
            return self._title("modifier" if self._chance(0.6) else "noun") + self._title("day")
        if kind == "band":
            return other("The", roles.NAME) + self._title("small")
        name = list(self._draw(kind))
        at = self.random.randrange(len(name))
        if len(name) > 1 and name[at][0].istitle() and self._chance(0.4):  # any word can be part of a name
            name[at] = (
                self._draw("month" if kind == "person" and self._chance(0.6) else "noun").title(),
                name[at][1],
            )
        return other("the" if kind == "linked" and self._chance(0.8) else "") + name

    def _title(self, part):
        return [(self._draw(part).title(), roles.NAME)]

    def _body(self):
        """Fish and Wildlife Service; Office of Science and Technology."""

        def field():
            return (self._title("modifier") if self._chance(0.3) else []) + self._title("noun")

        fields = field() + (other("and", roles.LINK) + field() if self._chance(0.65) else [])
        opening = self._title("opening") if self._chance(0.3) else []
        if self._chance(0.5):
            return opening + fields + self._title("body")
        link = self.random.choice(["of", "of", "of", "for", "for", "on"])
        return opening + self._title("body") + other(link, roles.LINK) + fields

    def _phrase(self, plural=None, extended=0.15):
        plural = self._chance(0.5) if plural is None else plural
        if not plural and self._chance(0.35):
            return self._name() + (other("and") + list(self._draw("name")) if self._chance(0.15) else [])
        phrase = list(self._draw("plural" if plural else "singular"))
        if self._chance(0.2):  # a noun that could be a verb, after another
            head = self._draw("either")
            phrase = other(f"{self._draw('noun')} {third_person(head) if plural else head}", roles.NOUN)
        if self._chance(0.35 if plural else 0.6):
            phrase = other(self.random.choice(["the", "the", "our", "the" if plural else "a"])) + phrase
        return phrase + (self._adjunct() if self._chance(extended) else [])

    def _adjunct(self):
        word = self.random.choice(["of", "in", "for", "with", "on", self._draw("preposition")])
        return other(word, roles.OF if word == "of" else roles.PREPOSITION) + self._phrase(extended=0)

    def _clause(self):
        plural, transitive = self._chance(0.45), self._chance(0.75)
        verb = self._draw("either" if self._chance(0.25) else "transitive" if transitive else "intransitive")
        rest = (self._phrase() if transitive else []) + (self._adjunct() if self._chance(0.25) else [])
        if self._chance(0.2):
            copula = self.random.choice(["are", "were", "look"] if plural else ["is", "was", "looks"])
            return self._phrase(plural, 0.5) + other(f"{copula} {self._draw('modifier')}")
        return self._phrase(plural, 0.25) + other(verb if plural else third_person(verb)) + rest

    def _made_up(self):
        [kind] = self.random.choices(["clause", "two", "embedded", "order", "heading"], [10, 2, 2, 1.5, 5])
        if kind == "heading":
            joined = other("and") + self._phrase() if self._chance(0.15) else []
            words = self._phrase() + joined + (self._adjunct() if self._chance(0.3) else [])
            return [*words[words[0][0] in ("the", "a", "our") and self._chance(0.7) :], (BREAK, roles.OTHER)]
        words = self._clause()
        if kind == "two":
            opener = self.random.choice(["if", "when", "because", "while", ""])
            words = other(opener) + words + other("," if opener else ", and") + self._clause()
        elif kind == "embedded":
            opener = other(self.random.choice(["how", "why", "when", "where", "whether", "that"]))
            asking = self._phrase(False) + other(self.random.choice(["shows", "asks", "explains", "knows"]))
            words = (asking if self._chance(0.6) else []) + opener + words
        elif kind == "order":
            words = other(self._draw("transitive")) + self._phrase() + self._adjunct()
        return [*words, (BREAK if self._chance(0.25) else FULL_STOP, roles.OTHER)]

    def _shown(self, sentence):
        """The sentence in one of the ways that people capitalise, with some of the doubts settled."""
        natural = [word for word, _ in sentence]
        written = [
            natural[0][0].upper() + natural[0][1:] if natural[0].islower() else natural[0],
            *natural[1:],
        ]
        is_heading = natural[-1] == BREAK
        if self._chance(0.15 if is_heading else 0.02):
            written = [word.upper() for word in written]
        elif self._chance(0.5 if is_heading else 0.02):
            small = SMALL if self._chance(0.8) else ("'s",)
            written = [word.title() if word.islower() and word not in small else word for word in written]
        elif self._chance(0.01):  # for stress
            written = [word.upper() if word in ("not", "all", "the", "must") else word for word in written]
        doubtful = doubtful_places([BREAK, *written], "en")
        witnessed = self.random.choice([0, 0, 0.6])
        for at, ((word, role), form) in enumerate(zip(sentence, written, strict=True), 1):
            if at not in doubtful:
                yield form, role, None
            elif word not in SMALL and self._chance(witnessed):
                yield word, role, None
            else:
                casings = [number for number, casing in enumerate(CASINGS) if casing(word) == word]
                yield DOUBT + form, role, casings[0] if casings else 1


def third_person(verb):
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "sh", "ch", "o")) else "s")
