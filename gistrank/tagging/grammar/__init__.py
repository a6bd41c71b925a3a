"""A text's words and their parts of speech, one letter a word, so that phrases are found by patterns.

Phrases are made of these kinds:

    n, s    noun, plural noun         a, z    the same, where the word could also be a verb
    P       part of a name            e       an office, which a name may follow: "minister"
    j       modifier                  L       link inside a phrase: Bank "of" America
    H, J, K Chinese noun, modifier, verb      F       content word of a language with no lexicon here
    f       the same in a Romance language, where no article makes it a noun
    A       Russian adjective         R, G, Q Russian noun, noun in the genitive, name

`.` stands between sentences, `,` for punctuation, `#` for a number and `x` for any other word.
English has further kinds, which `lexicon` lists.
"""
