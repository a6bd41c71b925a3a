import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.text.tagkeys import slug, tag_key

with (Path(__file__).parents[1] / "cases/alias-pairs.tsv").open(encoding="utf-8") as rows:
    DIFFERENT = [(a, b) for a, b, label, _ in csv.reader(rows, delimiter="\t") if label == "different"]


def pairs(text):
    return [pair.strip().split(" = ") for pair in text.split(";")]


@pytest.mark.parametrize(
    ("one", "other"),
    pairs("""heat pump = Heat Pumps; index = indices; mouse = mice; e-mail = email; COVID-19 = covid19;
    Node.js = NodeJS; cyber security = cybersecurity; data center = data centres; C# = C sharp; U.S. = US;
    ключевая ставка = ключевой ставки; LLMs = LLM; movies = movie; policies = policy; caches = cache;
    optimisation = optimization; colour = color; analyses = analysis; R&D = R and D; café = Cafe;
    viruses = virus; processes = process; databases = database; modelling = modeling;
    CMOs = CMO; HEAT PUMPS = heat pump; SUBSIDIES = subsidy"""),
)
def test_variants_share_a_key(one, other):
    assert tag_key(one, "en") == tag_key(other, "en")


@pytest.mark.parametrize(
    ("one", "other"),
    DIFFERENT
    + pairs("""university = universe; organ = organization; economics = economic; HTTPS = HTTP; .NET = net;
    TLS 1.2 = TLS 12; C# = C++; arms = arm; iOS = IO; Marie = Mary; four = for; Disney+ = Disney;
    CMOS = CMO; BIOS = bio; BIOS = bios; RTOS = RTO; USPS = USP"""),
)
def test_different_things_keep_their_keys_and_slugs(one, other):
    assert tag_key(one, "en") != tag_key(other, "en")
    assert slug(one, "en") != slug(other, "en")


@pytest.mark.parametrize(
    ("one", "other", "lang"),
    [
        ("Wärmepumpen", "Wärmepumpe", "de"),
        ("réseaux sociaux", "réseau social", "fr"),
        ("elecciones", "elección", "es"),
    ],
)
def test_other_languages_have_their_plurals(one, other, lang):
    assert tag_key(one, lang) == tag_key(other, lang)


@pytest.mark.parametrize(
    ("text", "expected"),
    pairs("""heat pumps = heat-pump; United States = united-states; C++ = c-plus-plus; .NET 8 = dot-net-8;
    U.S. = us; women's football = womens-football; Ключевая ставка = ключевая-ставка; 电动汽车 = 电动汽车;
    Ölheizung = ölheizung; sports cars = sports-car; LLMs = llm"""),
)
def test_slugs_are_readable(text, expected):
    assert slug(text, "en") == expected


def test_text_with_nothing_in_it_has_no_key():
    assert tag_key(" ?! + # & ", "en") == slug("", "en") == ""


PARTS = "Windows windows AIDS aids CMOS LLMs men 's s C + # . , - & 1 000 U S net é ß банки 电".split()


@given(st.lists(st.sampled_from([*PARTS, " "])).map("".join), st.sampled_from(["en", "de", "fr", "ru"]))
def test_a_slug_leads_back_to_its_key(text, lang):
    key = tag_key(text, lang)
    assert key == "" or key.replace(".", "").isalnum()
    words = slug(text, lang).replace("-", " ")
    assert key in (tag_key(words.title(), lang), tag_key(words.upper(), lang))
