import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from differentia.corpus.text import Analyzer
from differentia.summarize.units.assemble import describe, read_links
from differentia.summarize.units.collection import Collection

ENGLISH = Analyzer()


def unit_of(*texts, analyzer=ENGLISH):
    collection = Collection([[text] for text in texts], analyzer)
    return describe(collection, list(range(len(texts))), 1)


def findings(*documents):
    """With no link from the story, so that the matching is on its own."""
    collection = Collection(documents, ENGLISH)
    nothing = sparse.csr_array((len(collection.sentences),) * 2)
    return read_links(collection, nothing, nothing, as_versions=True)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Seven tanks burned on 3 May.", "Fire burned 9 tanks on 3 May.", [["Seven"], ["9"]]),
        ("One person died.", "At least two persons died.", [["One"], ["two"]]),
        ("The toll rose to 12.", "The toll rose to 15 on Monday.", [["12"], ["15"]]),
        ("She was born in 1988.", "She was born in 1989 in Lima.", [["1988"], ["1989"]]),
        ("The range is 4-3/4 to 5 percent.", "The range is 5 to 5-1/4 percent.", [["4-3/4", "5"], ["5", "5-1/4"]]),
        ("It left 3 dead and 20 hurt.", "It left 20 dead and 3 hurt.", [["3", "20"], ["20", "3"]]),
        ("Buy $80 of tea and $40 of rice.", "Buy $40 of tea and $20 of rice.", [["80", "40"], ["40", "20"]]),
        ("July 31, 2024", "September 18, 2024", [["July", "31"], ["September", "18"]]),
        ("It sold 3 in Rome and 5 in Paris.", "It sold 5 in Paris and 3 in Rome.", []),
        ("We see 2% in 2030 and 3% in 2031.", "We see 1% in 2030, 3% in 2031 and so on.", [["2"], ["1"]]),
        ("Take 5 mg with water.", "Take 5 g with water.", [["5 mg"], ["5 g"]]),
        ("The effect held at p < 0.05.", "The effect held at p > 0.05.", [["0.05"], ["0.05"]]),
        ("The water rose to 12 metres.", "The water rose to 50 feet.", [["12"], ["50"]]),
        ("The water rose to 12 metres.", "The water rose to 39 feet.", []),
        ("Seven tanks held 1 million tons.", "7 tanks held 1,000,000 tons.", []),
        ("Rates fell by 25 basis points.", "Rates fell by a quarter of a percentage point.", []),
        ("It is due on 2030-03-01 at 14:00.", "It is due on March 1st, 2030 at 2 p.m.", []),
        ("About 900 people came.", "912 people came.", []),
        ("The fire killed 3 people.", "The fire killed 3 people and hurt 20 people.", []),
        ("The bridge opened in 1932.", "The bridge opened 4 lanes.", []),
    ],
)
def test_figures_differ_only_where_they_count_the_same_thing(first, second, expected):
    assert unit_of(first, second).figures == expected
    assert unit_of(second, first).figures == expected[::-1]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("The minister didn't resign.", "The minister resigned.", {"negation": ["didn't resign", "resigned"]}),
        ("The minister did not resign.", "The minister never resigned.", {}),
        ("The minister not only resigned but left.", "The minister resigned.", {}),
        ("The minister resigned and did not comment.", "The minister resigned.", {}),
        ("The minister did not attend the vote.", "The minister failed to attend the vote.", {}),
        ("A cut is not likely this year.", "A cut is unlikely this year.", {}),
        ("A cut is likely this year.", "A cut is unlikely this year.", {"opposite": ["likely", "unlikely"]}),
        ("Prices rose in the north.", "In the north, prices fell.", {"opposite": ["rose", "fell"]}),
        ("Prices rose in the north.", "In the north, prices climbed.", {}),
        ("The bank may cut the rate.", "The bank will cut the rate.", {"opposite": ["may", "will"]}),
        ("It costs at least $5 a day.", "It costs no more than $5 a day.", {"opposite": ["at least", "no more than"]}),
        ("The plant is in Leeds now.", "The plant is in Derby now.", {"name": ["Leeds", "Derby"]}),
        ("The Buyer pays the Seller.", "The Seller pays the Buyer.", {"opposite": ["Buyer, Seller", "Seller, Buyer"]}),
        ("We thank Ames and Boyd here.", "We thank Boyd and Ames here.", {}),
        ("The European Union agreed to the new terms.", "The EU agreed to the new terms.", {}),
        ("Inflation remains somewhat elevated.", "Inflation remains elevated.", {"qualifier": ["somewhat", ""]}),
        ("A barge rammed the old bridge.", "A barge clipped the old bridge.", {}),
    ],
)
def test_what_changes_a_fact(first, second, expected):
    unit = unit_of(first, second)
    assert {each.kind: each.wordings for each in unit.differences} == expected
    assert unit.differs is bool(expected) and unit.negation_differs is ("negation" in expected)


def test_between_versions_any_other_word_is_a_change_but_a_synonym_is_not():
    assert findings(["A barge rammed the old bridge."], ["A barge clipped the old bridge."]).units[0].differs
    assert not findings(["A barge struck the old bridge."], ["A barge hit the old bridge."]).units[0].differs


def test_changes_mark_what_departs_and_not_what_moved():
    texts = "On Monday, three boats sank in fog.", "Three boats sank on Monday.", "Four boats sank on Monday."
    changes = unit_of(*texts).changes
    marked = [[text[start:end] for start, end in own] for text, own in zip(texts, changes, strict=True)]
    assert marked == [["three", "in fog"], ["Three"], ["Four"]]


def test_digits_and_negations_are_compared_in_other_languages():
    unit = unit_of("Der Zins bleibt bei 3,5 %.", "Der Zins bleibt nicht bei 3,75 %.", analyzer=Analyzer("de"))
    assert unit.figures == [["3,5"], ["3,75"]] and unit.negation_differs


def test_a_redline_has_what_was_added_dropped_moved_altered_and_split():
    old = ["Pets are welcome.", "Rent is $900 a month.", "Smoking is banned.", "Keys cost extra.", "Guests sign in."]
    old += ["The tenant heats the flat and the owner insures the roof."]
    new = ["Rent is $950 a month.", "Keys cost extra.", "Bicycles go in the shed.", "Guests sign in."]
    new += ["The tenant heats the flat.", "The owner insures the roof.", "Pets are welcome."]
    edits = findings(old, new).redline
    assert [(e.kind, [i for _, i in e.old], [j for _, j in e.new], e.moved) for e in edits] == [
        ("altered", [1], [0], False),
        ("dropped", [2], [], False),
        ("same", [3], [1], False),
        ("added", [], [2], False),
        ("same", [4], [3], False),
        ("altered", [5], [4, 5], False),
        ("same", [0], [6], True),
    ]
    assert edits[0].pieces == [("Rent is ", "same"), ("$900", "dropped"), ("$950", "added"), (" a month.", "same")]
    assert [bool(edit.differences) for edit in edits] == [True, *[False] * 6]
    changed = [(unit.differences[0].kind, unit.text) for unit in findings(old, new).units if unit.differs]
    assert changed == [("figure", new[0]), ("dropped", old[2]), ("added", new[2])]


def test_a_unit_follows_its_sentence_through_three_versions():
    keys = "Keys cost extra."
    versions = [[keys, "Rent is $900 a month."], [keys, "Rent is $950 a month."], [keys, "Pets are welcome."]]
    units = findings(*versions).units
    assert [(unit.weight, [each.kind for each in unit.differences]) for unit in units] == [
        (3, []),
        (2, ["figure", "dropped"]),
        (1, ["added"]),
    ]


def test_a_heading_is_a_unit_only_if_it_changed():
    old, new = ["House rules", "Keys cost extra.", "No pets", "Guests sign in.", "Rent is due."], ["Pets"]
    units = findings(old, old[:2] + new + old[3:]).units
    assert [unit.text for unit in units if unit.differs or not unit.text.endswith(".")] == ["Pets"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("The port will not open until the channel is clear of ice.", "The channel is clear of ice.", ["condition"]),
        ("If the dam has cracked badly, people must go.", "The dam has cracked badly.", ["condition"]),
        ("Police asked whether the driver was drunk.", "The driver was drunk, police said.", ["condition"]),
        ("The club will sell its ground if fans agree.", "The club will sell its ground.", ["condition"]),
        ("There is no evidence that the pilot fell asleep.", "The pilot fell asleep.", ["negation"]),
        ("The firm denied that toxic waste reached the lake.", "Toxic waste reached the lake.", ["negation"]),
        ("She did not know that the pilot fell asleep.", "The pilot fell asleep.", []),
        ("They dug until the channel was clear of ice.", "The channel was clear of ice.", []),
        ("Ships must wait until the old lock is mended.", "The old lock will be mended.", []),
        ("If the dam has cracked, people must go.", "People must go if the dam has cracked.", []),
    ],
)
def test_a_clause_under_a_condition_or_a_denial_asserts_nothing(first, second, expected):
    for unit in unit_of(first, second), unit_of(second, first):
        assert [each.kind for each in unit.differences] == expected


def test_a_heading_has_only_what_every_document_states():
    texts = "A storm felled the old oak and cut all power.", "A storm felled the old oak, and the school closed."
    assert unit_of(*texts).text == "A storm felled the old oak …"
    assert (
        unit_of("Wet snow bent the tall cedar.", "Crows nest in a cedar near barns.").text == "Words in common: cedar"
    )
    supposed = (
        "Nobody may sail unless the harbour master signs the permit.",
        "If the harbour master signs the permit, go.",
    )
    assert "unless" in unit_of(*supposed).text or "If" in unit_of(*supposed).text


SENTENCES = st.lists(
    st.sampled_from(["rent", "is", "not", "$5", "7", "due,", "(a)", "June", "Ann"]), min_size=1, max_size=7
)
DOCUMENTS = st.lists(SENTENCES.map(lambda words: " ".join(words) + "."), min_size=1, max_size=6)


@settings(max_examples=40)
@given(DOCUMENTS, DOCUMENTS)
def test_a_redline_spells_both_versions(old, new):
    edits = findings(old, new).redline
    assert [j for edit in edits for _, j in edit.new] == list(range(len(new)))
    assert sorted(i for edit in edits for _, i in edit.old) == list(range(len(old)))
    for edit in edits:
        for places, document, hidden in (edit.old, old, "added"), (edit.new, new, "dropped"):
            spelled = "".join(text for text, mark in edit.pieces if mark != hidden)
            assert spelled.split() == " ".join(document[i] for _, i in places).split()
