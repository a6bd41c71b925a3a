"""A processor that tags the tickets a document mentions, and a scorer that counts the query's words."""

import re
from collections.abc import Iterator

from gistrank.ingest.processors import Draft
from gistrank.ranking.column import Column
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.protocol import Part
from gistrank.ranking.settings import RankingSettings
from gistrank.records import Keyphrase
from gistrank.stores.protocol import FieldStatistics

TICKET = re.compile(r"\b(?:OPS|BUG)-\d+\b")


def tag_tickets(draft: Draft) -> None:
    """Make a tag of every ticket number, however briefly it is mentioned."""
    tickets = list(dict.fromkeys(TICKET.findall(f"{draft.title} {draft.text}")))
    tagged = {keyphrase.text for keyphrase in draft.keyphrases}
    draft.keyphrases += [Keyphrase(ticket, relevance=1.0) for ticket in tickets if ticket not in tagged]
    draft.extra["tickets"] = tickets


class Coverage:
    """One point for each word or phrase of the query that a field holds, however often."""

    def __init__(self, settings: RankingSettings) -> None:
        """Every scorer is given the settings. This one needs none."""

    def score(self, query: Query, column: Column, statistics: FieldStatistics) -> Iterator[Part]:
        for phrase in dict.fromkeys(query.phrases):
            tf = column.frequencies(phrase)
            yield Part(" ".join(phrase), tf.clip(max=1), {"tf": tf})
