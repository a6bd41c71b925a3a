"""The roles that a word can play. Each is one character, so that a text's roles are a string to search."""

NOUN = "n"
LAST_NOUN = "e"  # it ends its phrase, though another follows at once: gives "agencies" access
NAME = "P"  # or a part of one
PERSON = "N"  # a part of a person's name
MODIFIER = "j"  # an adjective, or a participle that acts as one
LOOSE = "w"  # it opens a phrase only if that recurs: a verb's participle, or an adjective that says nothing
LINK = "L"  # inside a phrase, and at neither end: Bank "of" America

# Chinese. A verb is often part of a term.
HAN_NOUN, HAN_VERB = "H", "K"
# A language whose parts of speech are not known. In a Romance one, no article comes before a BARE word.
CONTENT, BARE = "F", "f"
# Russian
RU_ADJECTIVE, RU_NOUN, RU_GENITIVE, RU_NAME = "A", "R", "G", "Q"

# These are in no phrase, but say something of their neighbours.
OF, PREPOSITION, NUMBER, PUNCTUATION, BOUNDARY, OTHER = "o", "I", "#", ",", ".", "x"

NAMES = NAME + PERSON + RU_NAME
RUSSIAN = RU_ADJECTIVE + RU_NOUN + RU_GENITIVE + RU_NAME
HEADS = NOUN + LAST_NOUN + NAMES + HAN_NOUN + HAN_VERB + CONTENT + BARE + RU_NOUN + RU_GENITIVE
IN_PHRASE = HEADS + MODIFIER + LOOSE + LINK + RU_ADJECTIVE
