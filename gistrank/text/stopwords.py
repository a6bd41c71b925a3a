"""Function words. The published lists for English and Russian hold nouns such as "world" and "вода"."""

from functools import cache

_ENGLISH = """
a about above across after again against all almost along already also although always am among an and
another any anyone anything are aren't around as at be because been before behind being below between both
but by can can't cannot could couldn't did didn't do does doesn't doing don't down during each either else
etc ever every few for from further had hadn't has hasn't have haven't having he her here hers herself him
himself his how however i if in into is isn't it its itself just many may me might more most much must my
myself neither no nor not now of off often on once only onto or other others ought our ours ourselves out
over own per rather same shall she should shouldn't since so some someone something such than that the their
theirs them themselves then there therefore these they this those though through thus to too toward towards
under unless until up upon us very via was wasn't we were weren't what whatever when where whereas whether
which while who whom whose why will with within without won't would wouldn't yet you your yours yourself
"""
_RUSSIAN = """
а без более бы был была были было быть будет будут в вам вас ведь весь во вот все всех всего всё вы где да
даже для до его ее её ей ему если есть еще ещё же за здесь и из или им их к как ко когда кто который которая
которое которые которых ли либо лишь между меня мне мы на над нас нам не него нее нет ни них но ну о об
однако он она они оно от очень перед по под после потом потому при про с сам свой своей своих себе себя со
так также такой там те тем то тогда того тоже только том тот тут ты у уже чего чем через что чтобы эта эти
этих это этого этой этом этот я
"""


@cache
def stop_words(lang: str) -> frozenset[str]:
    """In lower case. Empty for a language that has no list."""
    if own := {"en": _ENGLISH, "ru": _RUSSIAN}.get(lang):
        return frozenset(own.split())
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords("hr" if lang == "sr" else lang))
