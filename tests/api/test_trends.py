"""`trends` from a source to every output."""

import csv
import io
import json
import random
from dataclasses import fields
from inspect import signature

import pytest

import differentia
from differentia.corpus.options import ReadOptions

NOUNS = [
    first + second + "x"
    for first in ("ba", "do", "fi", "gu", "ka", "lo", "mi", "nu")
    for second in ("pa", "ro", "ti", "vu")
]


@pytest.fixture(scope="module")
def records():
    """Steam engines give way to solar panels, and each goes with words of its own."""
    draw = random.Random(0)

    def text(year):
        modern = draw.random() < (year - 2009) / 10
        term, own = ("solar panels", NOUNS[:16]) if modern else ("steam engines", NOUNS[16:])
        first = "The {} and the {} were seen near {term} with a {}.".format(*draw.sample(own, 3), term=term)
        return " ".join([first, *("A {} is {} by the {} of {}.".format(*draw.sample(own, 4)) for _ in range(2))])

    return [{"id": f"<b>{year}-{i}", "year": year, "text": text(year)} for year in range(2010, 2018) for i in range(25)]


@pytest.fixture(scope="module")
def result(records):
    return differentia.trends(
        [*records, {"id": "undated", "text": "Solar panels shine on the roof."}], subjects=2, top_words=40
    )


def test_a_phrase_has_its_counted_shares_and_cited_sentences(result, records):
    data = json.loads(result.render("json"))
    assert data["periods"] == [str(year) for year in range(2010, 2018)] and data["documents"] == [25] * 8
    (solar,) = (entry for entry in data["rising"] if "solar" in entry["word"])
    counted = [sum("solar" in r["text"] for r in records if r["year"] == year) / 25 for year in range(2010, 2018)]
    assert "solar panels" in solar["word"] and solar["shares"] == counted
    assert 0 < solar["low"] < solar["slope"] < solar["high"] and solar["q_value"] < 0.001
    texts = {record["id"]: record["text"] for record in records}
    assert len(solar["sentences"]) == 2
    assert all(
        texts[s["document"]][s["start"] : s["end"]] == s["text"] and "solar" in s["text"] for s in solar["sentences"]
    )
    assert data["skipped"] == [{"source": "undated", "reason": "no value in 'year'"}]


def test_subjects_rise_and_fall_with_their_words(result):
    by_direction = {subject.direction: " ".join(subject.words) for subject in result.subjects}
    assert "solar panels" in by_direction["rising"] and "steam engines" in by_direction["falling"]


def test_every_output_shows_the_trends_and_keeps_text_as_text(result, tmp_path):
    word = result.rising[0].word
    assert "█" in result.render() and f"Rising: {word}" in result.render()
    assert f"| {word} |" in result.render("markdown")
    rows = [
        row
        for row in csv.DictReader(io.StringIO(result.render("csv")))
        if row["kind"] == "rising" and row["word"] == word
    ]
    assert [float(row["share"]) for row in rows] == pytest.approx(result.rising[0].shares)
    result.save_report(tmp_path / "trends.html")
    for html in ((tmp_path / "trends.html").read_text(encoding="utf-8"), result._repr_html_()):
        assert "<polyline" in html and "&lt;b&gt;201" in html and "<b>201" not in html


def test_the_plot_draws_the_shares(result):
    from matplotlib.figure import Figure

    ax = result.plot([result.falling[0].word], ax=Figure().subplots())
    assert ax.lines[0].get_ydata() / 100 == pytest.approx(result.falling[0].shares)
    with pytest.raises(ValueError, match="'absent' is not a listed trend"):
        result.plot("absent")


def test_the_command_reads_folders_named_by_year(cli, records, tmp_path):
    for number, record in enumerate(records):
        (folder := tmp_path / str(record["year"])).mkdir(exist_ok=True)
        (folder / f"{number}.txt").write_text(record["text"], encoding="utf-8")
    status, out, _ = cli("trends", tmp_path, "--subjects", 0, "--period", 2, "--format", "json")
    assert status == 0 and json.loads(out)["periods"] == ["2010–2011", "2012–2013", "2014–2015", "2016–2017"]
    assert any("steam engines" in entry["word"] for entry in json.loads(out)["falling"])
    status, _, err = cli("trends", tmp_path, "--by", "month")
    assert status == 2 and "no document has the field 'month'" in err


def test_shuffled_years_say_that_nothing_changes(records):
    years = random.Random(1).sample([record["year"] for record in records], len(records))
    result = differentia.trends(
        [record | {"year": year} for record, year in zip(records, years, strict=True)], subjects=0
    )
    assert "is shown to rise or fall" in result.render() and not result.rising


def test_groups_only_choose_documents(records):
    grouped = [record | {"group": "ab"[number % 2]} for number, record in enumerate(records)]
    assert sum(differentia.trends(grouped, subjects=0).documents) == 200
    assert sum(differentia.trends(grouped, subjects=0, groups=["a"]).documents) == 100


def test_every_reading_option_is_named_and_a_misspelt_one_is_caught():
    assert {item.name for item in fields(ReadOptions)} <= set(signature(differentia.trends).parameters)
    with pytest.raises(TypeError, match="cluster"):
        differentia.trends([], clustre="author")


def test_any_term_can_be_asked_for(cli, records, tmp_path):
    texts = {
        "2010-0": "A transformed Panel was seen.",
        "2017-0": "Two transformers hum.",
        "2017-1": "A transformer hums.",
    }
    changed = [r | {"text": f"{r['text']} {texts.get(r['id'][3:], '')}"} for r in records]
    (path := tmp_path / "records.jsonl").write_text("\n".join(map(json.dumps, changed)), encoding="utf-8")
    asked = "--terms", "transformer,Solar panel", "--terms", "seen near,unicorn"
    status, out, err = cli("trends", path, "--subjects", 0, *asked, "--cluster", "none", "--format", "json")
    transformer, solar, seen, unicorn = json.loads(out)["asked"]
    assert status == 0 and transformer["documents"] == [0] * 7 + [2]
    assert set(transformer["forms"]) == {"transformer", "transformers"} and len(transformer["sentences"]) == 2
    assert (solar["written"], solar["direction"], solar["forms"]) == ("Solar panel", "rising", ["solar panels"])
    assert (seen["direction"], seen["shares"]) == ("none", [1] * 8)
    assert unicorn["documents"] == [0] * 8 and "No document has 'unicorn'" in out + err
    result = differentia.trends(records, subjects=0, terms=["unicorn", "steam"])
    assert "Asked for" in result.render() and "unicorn" in result._repr_html_()
    with pytest.raises(differentia.InputError, match="terms must be a list"):
        differentia.trends(records, terms=[3])


def test_every_tested_term_is_in_the_result_with_its_counts(result):
    tested = result.tested()
    assert len(tested) == result.counts["tested"]
    by_name = {term.forms[0]: term for term in tested}
    listed = result.rising[0]
    assert by_name[listed.forms[0]][1:] == ("rising", listed.documents, listed.q_value)
    assert by_name["seen"].direction == "none" and tested[0].direction != "none"


def test_an_abbreviation_and_its_long_form_are_one_trend(records):
    forms = ["A heat pump (HP) hums.", "The HP runs.", "Two heat pumps stand."]
    texts = [r | {"text": f"{r['text']} {forms[n % 3] * (r['year'] > 2014)}"} for n, r in enumerate(records)]
    result = differentia.trends(texts, subjects=0, terms=["HP", "heat pumps"], keep_boilerplate=True)
    assert [trend.documents for trend in result.asked] == [[0] * 5 + [25] * 3] * 2
    assert [trend.word for trend in result.new if "hp" in trend.word or "pump" in trend.word] == ["heat pumps (hp)"]
