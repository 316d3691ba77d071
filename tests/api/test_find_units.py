import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from differentia import InputError, find_units, read
from differentia._units.find import shared_facts
from differentia.cli import main
from differentia.evaluation.units.planting import planted_case
from differentia.examples import REPORTS
from differentia.models import StoryError

FIRST = [
    "A cargo barge struck the railway bridge on Tuesday.",
    "Three crew members were taken to hospital.",
    "Engineers found a deep crack in the pier, and trains will stop for six weeks.",
    "The regatta has been cancelled.",
]
SECOND = [
    "A cargo barge struck the railway bridge on Tuesday!",
    "Four members of the crew are in hospital.",
    "Worried about further movement overnight, engineers found a deep crack.",
    "Commuters were angered to learn that trains will stop for six weeks, their association complained.",
]


def marked(result, unit):
    pairs = zip(unit.sentences, unit.spans, strict=True)
    return [[result.documents[d][i][start:end] for start, end in spans] for (d, i), spans in pairs]


def test_all_four_types_with_their_words_and_figures():
    result = find_units([FIRST, SECOND])
    assert [(unit.type, unit.sentences) for unit in result.units] == [
        ("similar", [(0, 1), (1, 1)]),
        ("copy", [(0, 0), (1, 0)]),
        ("clause", [(0, 2), (1, 2)]),
        ("clause", [(0, 2), (1, 3)]),
        ("unique", [(0, 3)]),
    ]
    assert marked(result, result.units[3]) == [["trains will stop for six weeks"]] * 2
    assert [unit.figures for unit in result.units if unit.figures_differ] == [[["Three"], ["Four"]]]
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()


def test_neither_the_seed_nor_the_order_of_the_documents_matters():
    result = find_units([FIRST, SECOND])
    assert find_units([FIRST, SECOND], seed=7).to_dict() == result.to_dict()
    assert {((0, j), (1, i)) for (_, i), (_, j) in find_units([SECOND, FIRST]).links()} == result.links()


def test_the_bundled_reports_make_a_pyramid():
    result = find_units(REPORTS)
    assert result.names == [path.name for path in REPORTS]
    assert [unit.weight for unit in result.shared] == [4, 3, 3, 2, 2, 2, 2, 2, 2, 2]
    assert [unit.figures for unit in result.units if unit.figures_differ] == [[["Three"], ["Three"], ["Four"]]]


def test_a_fact_in_many_documents_is_one_unit():
    case = planted_case(1, documents=12, facts=10)
    heaviest = max(case.gold, key=lambda unit: len(unit.sentences))
    units = [set(unit.sentences) for unit in find_units(case.documents).units]
    assert len(heaviest.sentences) > 8
    assert [unit for unit in units if len(unit & heaviest.sentences) > 3] == [heaviest.sentences]


def test_summaries_are_scored_by_weight_and_gain_nothing_by_repeating():
    lead, detail = FIRST[0], "Engineers found a deep crack."
    summaries = {"lead": [lead], "twice": [lead, lead], "clause": [detail], "unique": FIRST[3:], "off": "Cats purr."}
    result = find_units([FIRST, SECOND], summaries=summaries)
    assert [(s.covered, s.weight) for s in result.summaries] == [([1], 2), ([1], 2), ([2], 2), ([4], 1), ([], 0)]
    lead, twice, _, unique, off = result.summaries
    assert (twice.coverage, twice.score) == (lead.coverage, lead.score) and lead.coverage > 2 * unique.coverage > 0
    assert lead.coverage < lead.score and off.coverage == off.score == 0
    assert result.units == find_units([FIRST, SECOND]).units


def test_identical_documents_are_all_copies():
    result = find_units([[*FIRST, "It is so.", FIRST[0]]] * 3)
    assert [(unit.type, len(unit.sentences)) for unit in result.units] == [("copy", 6), *[("copy", 3)] * 4]
    assert "word for word" in result.notices[0]


def test_documents_with_nothing_in_common_say_so():
    result = find_units([FIRST, "The soup needs more salt. It was served in a bowl."])
    assert {unit.type for unit in result.units} == {"unique"} and len(result.units) == 6
    assert result.notices == ["These documents share no content unit."]


def test_other_languages():
    german = ["Der Zug ist nicht entgleist. Es regnete stark.", "Der Zug ist gestern entgleist. Die Schule blieb zu."]
    assert [unit.negation_differs for unit in find_units(german, language="de").shared] == [True]
    chinese = ["一艘货船周二撞上了铁路大桥。比赛已经取消。", "居民听到巨响。周二一艘货船撞上铁路大桥。"]
    assert find_units(chinese, language="zh").links() == {((0, 0), (1, 1))}


@settings(max_examples=10)
@given(
    st.lists(
        st.lists(
            st.lists(st.sampled_from(["barge", "bridge", "7", "not", "the", "…"]), min_size=1), min_size=1, max_size=4
        ),
        min_size=2,
        max_size=4,
    )
)
def test_units_are_well_formed(words):
    documents = [[" ".join(sentence) for sentence in document] for document in words]
    units = find_units(documents).units
    with_words = {(d, i) for d, own in enumerate(documents) for i, text in enumerate(own) if text.strip("… ")}
    assert {place for unit in units for place in unit.sentences} == with_words
    assert len({tuple(unit.sentences) for unit in units}) == len(units)
    for unit in units:
        assert 0 <= unit.confidence <= 1 and (unit.type == "unique") == (unit.weight == 1)
        assert unit.text and not (unit.maybe and unit.weight > 1)
        for (d, i), spans in zip(unit.sentences * 2, unit.spans + unit.changes, strict=True):
            edges = [edge for span in spans for edge in span]
            assert edges == sorted(edges) and all(0 <= edge <= len(documents[d][i]) for edge in edges)


@pytest.mark.parametrize(
    ("documents", "options", "error", "message"),
    [
        ([FIRST], {}, InputError, "at least two are needed; only document 1"),
        ([FIRST, " "], {}, InputError, "document 2 has no text"),
        ([FIRST, "reports/missing.txt"], {}, InputError, "missing.txt: no such file"),
        ([FIRST, [1]], {}, TypeError, "document 2: a sentence must be a string"),
        ([["Word."] * 1100] * 2, {}, InputError, "part by part"),
        ([["Word."] * 20_000] * 2, {}, InputError, "at most 30,000 sentences, and with document 2"),
        ([FIRST, ["word " * 5000]], {}, InputError, "document 2: sentence 1 has 25,000 characters"),
        ([FIRST, SECOND], {"link_rat": 1}, TypeError, "did you mean 'link_rate'"),
        ([FIRST, SECOND], {"model": "lda"}, StoryError, "no story of content units"),
        ([FIRST, SECOND], {"preset": "paper", "topics": 3, "link_rate": 1}, ValueError, "its own story"),
        ([FIRST, FIRST], {"closest": True}, InputError, "near copies"),
        ([FIRST, SECOND], {"preset": "paper"}, ValueError, "number of topics"),
        ([FIRST, SECOND], {"topics": 3}, ValueError, "finds the number of units itself"),
        ([FIRST, SECOND], {"min_count": 3}, TypeError, "no option 'min_count'"),
    ],
)
def test_bad_requests(documents, options, error, message):
    with pytest.raises(error, match=message):
        find_units(documents, **options)


def test_the_papers_preset_on_the_closest_pair():
    result = find_units(REPORTS, preset="paper", topics=11, closest=True)
    assert result.names == ["agency.txt", "local-paper.txt"] and len(result.skipped) == 2
    assert ((0, 2), (1, 2)) in result.links()
    assert (
        result.settings.items() >= {"topic_prior": 0.01, "word_prior": 0.01, "sweeps": 2000, "threshold": 0.1}.items()
    )


def test_the_command_prints_what_python_returns(capsys):
    assert main(["units", str(REPORTS[0].parent), "--summary", str(REPORTS[2]), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out) == find_units(REPORTS, summaries=REPORTS[2]).to_dict()
    assert main(["units", str(REPORTS[0])]) == 2
    assert "only agency.txt was given" in capsys.readouterr().err


def test_the_redundancy_control_finds_repeated_facts():
    corpus = read({"a": [" ".join(FIRST)], "b": [" ".join(SECOND)]})
    facts = list(map(set, shared_facts(corpus, list(range(8)))))
    assert facts[0] == facts[4] and facts[2] & facts[7] and facts[2] != facts[7]
    assert not facts[3] & set().union(*facts[:3], *facts[4:])


def test_headings_are_no_facts():
    result = find_units([["1 Introduction", *FIRST], ["1 Introduction", *SECOND]])
    assert not [unit for unit in result.units if (0, 0) in unit.sentences] and "Headings" in result.notices[0]
    assert len(find_units([["red apples", "green pears"]] * 2).shared) == 2  # notes without stops are not headings


def test_one_reference_is_enough_and_part_of_a_fact_counts_in_part():
    summaries = [
        FIRST,
        FIRST[:1],
        ["A barge hit the bridge."],
        ["A cargo barge never struck the railway bridge on Tuesday."],
    ]
    whole, lead, part, denial = find_units([FIRST], summaries=summaries).summaries
    assert (whole.coverage, whole.score, whole.weight) == (1, 1, 4)
    assert 0.5 > lead.coverage > part.coverage > 0 and lead.covered == [0]
    assert denial.coverage < part.coverage and not denial.covered


def test_a_unit_is_headed_by_its_plainest_wording_with_its_negation():
    result = find_units(REPORTS)
    assert {
        "Trains will not cross the bridge for at least six weeks.",
        "Divers found no fuel leaking into the river.",
    } < {unit.text for unit in result.shared}


def test_a_clause_of_a_shared_sentence_is_its_documents_own():
    result = find_units(REPORTS)
    own = {result.documents[c.sentence[0]][c.sentence[1]][slice(*c.span)] for c in result.own_clauses}
    assert {"Two tugs pulled the barge free in the afternoon", "and will question the captain"} <= own
    assert not [text for text in own if "said" in text or "crack" in text]


def test_the_bundled_reports_claim_nothing_that_their_sentences_do_not_bear_out():
    result = find_units(REPORTS)
    assert result.shared[0].text == "… a cargo barge struck the old railway bridge on Tuesday."
    assert not [unit for unit in result.units if unit.maybe]
    text = result.render()
    assert (
        "7 sentences and 2 clauses in one document only" in text and text.count("sentence", text.index("Only in")) == 9
    )


def test_files_of_one_name_are_told_apart_by_as_little_of_their_path_as_needed(tmp_path):
    paths = [tmp_path / "2030" / "rules.txt", tmp_path / "2031" / "rules.txt", tmp_path / "2031" / "notes.txt"]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text(" ".join(FIRST), encoding="utf-8")
    assert find_units(paths).names == ["2030/rules.txt", "2031/rules.txt", "notes.txt"]


def test_a_paraphrase_is_linked_by_its_synonyms():
    first = ["Rain fell all week.", "The firm bought a vessel.", "Schools stayed shut.", "Tolls go up in June."]
    second = ["A choir sang.", "Bread is dear.", "Nobody knows why.", "This company purchased the ship."]
    assert ((0, 1), (1, 3)) in find_units([first, second]).links()


def test_scraps_are_no_facts_and_a_repeated_sentence_is_one():
    notice = "The bridge reopens at 2 p.m. Eastern time. "
    result = find_units([notice + "Tolls rise. Ferries stop. Tolls rise.", notice + "Buses are late."])
    assert result.documents[0][0] == notice.strip()
    assert [unit.sentences for unit in result.units if unit.text == "Tolls rise."] == [[(0, 1), (0, 3)]]


def test_a_fact_that_a_document_states_twice_is_one_unit():
    first = ["A volcano has created a new island in Tonga.", "Flights were diverted.", "Ash killed the trees."]
    second = [
        "Tonga volcano creates new island, say officials.",
        "Tourists left.",
        "The volcano created a new island near Tonga.",
    ]
    assert [unit.sentences for unit in find_units([first, second], redline=False).shared] == [[(0, 0), (1, 0), (1, 2)]]


def test_an_edit_between_two_versions_is_found_beside_an_unrelated_text():
    draft = ["A barge rammed the old bridge.", "The river was closed to ships.", "Engineers will inspect the piers."]
    revised = ["A barge clipped the old bridge.", *draft[1:]]
    found = find_units([draft, revised, ["Bees swarm in May.", "Their keepers wear veils."]])
    assert [unit.differences[0].kind for unit in found.disagreements] == ["word"]
