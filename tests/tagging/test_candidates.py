import pytest

from gistrank.tagging.keyphrases import candidates_of
from gistrank.tagging.prose import read_prose


def whole_phrases(text, title="", lang="en"):
    found = candidates_of(read_prose(title, text), lang)
    return [found.words.phrase(*found.spans(i)[0]) for i in range(len(found)) if found.stands_alone[i]]


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        # Nouns and verbs
        ("Heat pumps save money.", "heat pumps; money"),
        ("The gateway encrypts traffic.", "gateway; traffic"),
        ("We control the energy use of a distributed system.", "energy use; distributed system"),
        ("This paper deals with data mining.", "data mining"),
        ("It is what it is, and we sell it.", ""),
        ("A young jaguar stays with her mother.", "young jaguar; mother"),
        ("The cat stalks through thick cover, and waits.", "cat; thick cover"),
        ("Cyber security matters.", "cyber security"),
        ("The camera traps in the forest are old.", "camera traps; forest"),
        ("Camera traps in the forest", "camera traps; forest"),
        (
            "Farmers should stop giving antibiotics to the oldest cows on Fridays.",
            "farmers; antibiotics; cows",
        ),
        ("Wildlife corridors keep memory management simple.", "wildlife corridors; memory management"),
        ("Patients with type 2 diabetes need exercise.", "patients; type 2 diabetes; exercise"),
        ("We explain how the internet works.", "internet"),
        # Names
        ("Theresa May resigned.", "Theresa May"),
        ("Shops were full on Black Friday.", "shops; Black Friday"),
        ("Gen Z voters disagree.", "Gen Z voters"),
        ("Big data is expensive.", "big data"),
        (
            "It came from the National Oceanic and Atmospheric Administration.",
            "National Oceanic and Atmospheric Administration",
        ),
        ("We ship C++ and C# on .NET 8 with Node.js.", "C++; C#; .NET 8; Node.js"),
        ("They chose Bank of America and The Who.", "Bank of America; The Who"),
        ("It sued the Food and Drug Administration.", "Food and Drug Administration"),
        ("A COVID-19 vaccine harms no women's football.", "COVID-19 vaccine; women's football"),
        ("They met John F. Kennedy. Kennedy smiled.", "John F. Kennedy"),
        ("Talks in South Sudan worry Sudan.", "talks; South Sudan; Sudan"),
        ("The bond was rated by Moody's.", "bond; Moody's"),
        ("The bond was rated by Moody's Investors Service.", "bond; Moody's Investors Service"),
        ("The deficit was larger than Japan's.", "deficit; Japan"),
        ("The bond is sold in the U.S. And is listed in Luxembourg.", "bond; U.S.; Luxembourg"),
        ("The yield rose 5 pct on Tuesday, dealers said.", "yield"),
        ("The sale of the refinery made a record loss.", "refinery; record loss"),
        ("Moody's said it cut Japan's rating.", "Moody's; Japan; rating"),
        # Capitals
        ("FEMA OPENS EMERGENCY SHELTERS IN TEXAS", "FEMA; emergency shelters; Texas"),
        ("Do not touch THE valve. IT staff will.", "valve; IT staff"),
        ("China cut tariffs. Floods hit farms.", "China; tariffs; floods; farms"),
        ("Court Rejects Oil Pipeline", "court; oil pipeline"),
        # What is not the subject
        ("Rain fell.\n\nSource: Office of Energy\n\nImage: Jane Doe for the Gazette", "rain"),
        ("Source: heat pumps are cheaper than the gas boilers they replace.", "heat pumps; gas boilers"),
        ("By Jane Doe\n\nRain fell on Tuesday. Reporting by Tom Roe.", "rain"),
        ("LONDON (Example Wire) - Rain fell. See https://example.org/rain or a@example.org.", "rain"),
        ("Trade sources said Finance Minister Ann Lee told Reuters of the merger.", "Ann Lee; merger"),
        ("Shr 12 cts vs 10 cts Net 1,200,000 vs 900,000 Revs 5 mln vs 4 mln", ""),
        ("Qtly div 10 cts vs 10 cts prior Pay May One Record April 15", ""),
        ("Moody's Investors Service Inc rates Japan's Sony Corp.", "Moody's Investors Service; Japan; Sony"),
        ("Acme Corp <ACM> paid 40 yen for the mine.", "Acme; mine"),
        ("It supports Python 3.9, 3.10, 3.11 and 3.12.", "Python 3.9"),
        # Boundaries
        (
            "Amazon S3\nGoogle Cloud\n\nencryption | retention policy",
            "Amazon S3; Google Cloud; encryption; retention policy",
        ),
    ],
)
def test_english(text, phrases):
    assert "; ".join(whole_phrases(text)) == phrases


@pytest.mark.parametrize(
    ("lang", "text", "phrases"),
    [
        ("ru", "Мы говорим о ключевой ставке и Владимире Путине.", "ключевая ставка; Владимир Путин"),
        (
            "ru",
            "Трафик идёт через балансировщики нагрузки в NGINX.",
            "трафик; балансировщики нагрузки; NGINX",
        ),
        ("ru", "Об этом заявил Александр Плутник.", "Александр Плутник"),
        ("ru", "Об этом пишет Валерия Нарбикова.", "Валерия Нарбикова"),
        ("ru", "Мы говорим о Валерии Нарбиковой.", "Валерия Нарбикова"),
        ("ru", "Мы ждали от Евгения Примакова.", "Евгений Примаков"),
        ("zh", "我们正在建设充电桩。", "充电桩"),
        ("de", "Die Regierung fördert elektrische Wärmepumpen.", "Regierung; elektrische Wärmepumpen"),
        ("fr", "Il a vendu une prise de courant à l'usine.", "prise de courant; usine"),
        ("ja", "電気自動車のバッテリーは高い。", "電気自動車; バッテリー"),
    ],
)
def test_other_languages(lang, text, phrases):
    assert "; ".join(whole_phrases(text, lang=lang)) == phrases


def test_the_text_tells_how_a_headline_is_spelt():
    text = "Algoma Steel raised the price of steel. The iPhone is dearer."
    assert whole_phrases(text, "ALGOMA STEEL RAISES THE PRICE")[0] == "Algoma Steel"
    assert "price" in whole_phrases("The iPhone is dearer.", "MAKER RAISES THE PRICE")
