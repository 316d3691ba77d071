# ruff: noqa: SIM905 (a list of words reads best as one string)
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import differentia
from differentia.corpus import Corpus, InputError
from differentia.corpus.concepts.abbreviations import definitions
from differentia.corpus.concepts.cues import CueMatcher
from differentia.corpus.concepts.index import index_concepts
from differentia.corpus.concepts.keyed_text import KeyedText
from differentia.corpus.concepts.spelling import american
from differentia.corpus.text import Analyzer


def read(*texts, **options):
    return differentia.read({"a": list(texts), "b": ["The end came."]}, keep_duplicates=True, **options)


def names(index):
    """Each mention's concept, by name."""
    named, _ = index.describe(np.unique(index.concept))
    return [named[concept] for concept in index.concept]


def concepts(*texts, **options):
    return names(index_concepts(KeyedText(read(*texts, **options))))


def tokens(corpus):
    words = [*corpus.vocabulary, *corpus.other_words, "|"]
    return [words[token] for token in corpus.sentences.tokens][:-3]


@pytest.mark.parametrize(
    "pair",
    """randomised/randomized tumours/tumors oestrogen/estrogen centre/center multicentre/multicenter
    oedema/edema anaemia/anemia haemoglobin/hemoglobin paediatric/pediatric diarrhoea/diarrhea
    foetal/fetal analysed/analyzed organisation/organization criticised/criticized
    behavioural/behavioral favourable/favorable modelling/modeling programme/program
    enrolment/enrollment licence/license fibre/fiber centred/centered ageing/aging""".split(),
)
def test_british_and_american_spellings_have_one_stem(pair):
    assert len(set(Analyzer().stems(pair.split("/")))) == 1


def test_words_that_only_look_british_are_left_alone():
    words = """exercise revised surprise promise precise otherwise noise comprising advertising analyses four hour
    source journal aerobic algae poet does coefficient controlled enrolled tree more detour""".split()
    assert [*map(american, words)] == words


def test_an_agent_noun_is_not_its_verb_but_a_verb_in_er_keeps_its_forms():
    stems = Analyzer().stems
    assert stems(["transformer"]) == stems(["transformers"]) != stems(["transformed"])
    assert len(set(stems(["consider", "considers", "considered", "considering"]))) == 1


def test_a_name_is_never_stemmed_into_another_word(tmp_path):
    corpus = read("We test DocRED for DocRE, with two GANs and one GAN.", "AIDS clinics give hearing aid.")
    corpus.save(tmp_path / "corpus")
    for each in corpus, differentia.read(tmp_path / "corpus"):
        assert len({*each.word_ids("DocRED DocRE AIDS aid")}) == 4
        assert len({*each.word_ids("GANs GAN")}) == 1


def test_text_in_capitals_is_stemmed_as_usual():
    assert len({*read("THE ROOMS WERE CLEANED. THE ROOM WAS CLEAN.").word_ids("rooms room")}) == 1


def test_an_older_corpus_keeps_its_analysis():
    arrays, header = read("The tumor grew.").to_arrays()
    assert len(Corpus.from_arrays(arrays, header).word_ids("tumour")) == 1
    for key in "knows_variants", "synonyms", "names":
        del header["analyzer"][key]
    assert len(Corpus.from_arrays(arrays, header).word_ids("tumour")) == 0


SYNONYMS = {"heart attack": ["myocardial infarction", "MI"], "leukemia": "ALL"}


def test_synonyms_count_as_their_main_name():
    corpus = read("Myocardial infarctions and MI hit all with ALL; myocardial, infarction.", synonyms=SYNONYMS)
    assert " ".join(tokens(corpus)) == "heart attack and heart attack hit all with leukemia | myocardial | infarction"
    assert corpus.word_ids("myocardial infarction").tolist() == corpus.word_ids("heart attack").tolist()
    found, starts, ends = corpus.token_spans("An MI")
    assert found[1:].tolist() == corpus.word_ids("heart attack").tolist()
    assert (starts[1:].tolist(), ends[1:].tolist()) == ([3, 3], [5, 5])


def test_synonyms_are_one_concept():
    found = concepts("We all saw a myocardial infarction, an MI and heart attacks with ALL.", synonyms=SYNONYMS)
    assert found == ["heart attack"] * 3 + ["leukemia"]


@pytest.mark.parametrize(
    "content",
    [
        "# things\nheart attack: myocardial infarction, MI\n\nleukemia = ALL\n",
        '\ufeff"heart attack";"myocardial infarction";MI\r\nleukemia;ALL;\r\n',
        json.dumps(SYNONYMS),
    ],
)
def test_a_file_of_synonyms_equals_the_mapping(tmp_path, content):
    (path := tmp_path / "synonyms.txt").write_text(content, encoding="utf-8", newline="")
    assert read("An MI.", synonyms=path).analyzer.synonyms == read("An MI.", synonyms=SYNONYMS).analyzer.synonyms


@pytest.mark.parametrize(
    ("content", "message"),
    [("a, b\nheart attack\n", "line 2 has one name"), ("a, b\nc, B\n", "'B' stands for both"), ("{1}", "valid JSON")],
)
def test_a_bad_file_of_synonyms_is_refused(tmp_path, content, message):
    (path := tmp_path / "synonyms.txt").write_text(content)
    with pytest.raises(InputError, match=f"synonyms.txt: .*{message}"):
        read("Some text.", synonyms=path)


@pytest.mark.parametrize(
    ("text", "long"),
    [
        ("We saw longer progression-free survival (PFS).", "progression-free survival"),
        ("Scores on the Positive and Negative Syndrome Scale (PANSS; p = 0.1)", "Positive and Negative Syndrome Scale"),
        ("an abdominal aortic aneurysm (AAA)", "abdominal aortic aneurysm"),
        ("with low-dose methotrexate (MTX)", "methotrexate"),
        ("large language models (LLMs)", "large language models"),
        ("external radiotherapy for early breast cancer (ELIOT)", None),
        ("doxorubicin and cyclophosphamide (AC)", None),
        ("the hazard, ratio (HR)", None),
    ],
)
def test_long_forms(text, long):
    assert [text[start:end] for start, end, _, _ in definitions(text)] == ([long] if long else [])


def test_an_abbreviation_means_what_its_own_document_says():
    texts = (
        "We gave exercise training (ET). We like ET.",
        "We gave endocrine therapy (ET). We prefer ET.",
        "We studied ET and BMD.",
        "We saw a loss of bone mineral density (BMD).",
    )
    found = concepts(*texts)
    assert found[:5] == ["exercise training"] * 2 + ["endocrine therapy"] * 2 + ["ET"]  # every user spells them out
    assert found[5] == found[-1] == "bone mineral density (BMD)"


@pytest.mark.parametrize(
    "things",
    [
        ("self-supervised learning (SSL)", "semi-supervised learning (SSL)"),
        ("community question answering (CQA)", "commonsense question answering (CQA)"),
        ("pancreatic ductal adenocarcinoma (PDA)", "pancreatic ductal adenoma (PDA)"),
    ],
)
def test_two_things_with_one_abbreviation_stay_apart(things):
    assert concepts(*(f"We study {thing}." for thing in things)) == [thing.partition(" (")[0] for thing in things]


def test_a_lettered_variant_stays_apart_from_what_its_stem_abbreviates():
    texts = "We use the pain rating index (PRI).", "We use the pain rating index (PRI-D).", "We use PRI-D."
    assert concepts(*texts)[-1] == "PRI-D"
    texts = "We use lipoprotein cholesterol (LP-C).", "We use LP-C."
    assert concepts(*texts) == ["lipoprotein cholesterol (LP-C)"] * 2


def test_a_synonym_that_is_an_acronym_brings_its_long_form():
    texts = "We saw a myocardial infarct (MI).", "We saw an MI.", "We saw a myocardial infarct."
    assert concepts(*texts, synonyms=SYNONYMS) == ["heart attack"] * 3


def test_one_papers_meaning_of_a_statistic_does_not_hold_in_others():
    texts = "We saw stable disease (SD). We like SD.", "We report the mean and SD."
    assert concepts(*texts) == ["stable disease"] * 2


def test_a_year_stays_with_an_abbreviation():
    assert concepts("We run a workshop on translation (WOT).", "We enter WOT 2022.")[-1] == "WOT 2022"


def test_an_abbreviation_is_left_alone_beside_a_name_that_holds_it():
    texts = "We use a convolutional neural network (CNN).", "We use a CNN.", "We read CNN/Daily Mail. We prefer CNN."
    assert concepts(*texts) == ["convolutional neural network (CNN)"] * 2 + ["CNN/Daily Mail", "CNN"]


def test_a_combination_is_a_concept_beside_its_parts():
    texts = "We gave letrozole plus palbociclib.", "We gave palbociclib in combination with letrozole."
    index = index_concepts(KeyedText(read(*texts)))
    assert index.concept[[0, 1, 2]].tolist() == index.concept[[5, 4, 3]].tolist()
    assert len({*index.concept}) == 3


def test_offsets_point_into_the_sentence_as_it_is_quoted():
    corpus = read("We pay R&amp;D for tamoxifen.")
    index = index_concepts(KeyedText(corpus))
    (start,), (end,) = (each - index.tagged.stream.line_start[index.line[-1]] for each in index.spans(np.array([-1])))
    assert corpus.sentence_text(0)[start:end] == "tamoxifen"


@pytest.mark.parametrize(
    "forms",
    [
        ["the tumour markers", "a tumor marker", "new tumor-markers"],
        ["the Daily Mail corpus", "DailyMail", "the large Daily Mail test set"],
        ["the tamoxifen group", "oral tamoxifen", "tamoxifen therapy"],
        ["metastatic breast cancer", "metastatic BC"],
        ["early BC (EBC)", "early breast cancer (EBC)", "EBC"],
        ["zoledronic acid (ZOL)", "ZOL"],
        ["disease-free survival (DFS)", "the DFS rate", "the disease-free survival rate"],
        ["estrogen receptor (ER)-positive tumor cells", "tumor cells"],
        ["long short-term memory (LSTM)", "long short term memory networks (LSTMs)", "an LSTM"],
        ["ACE 2005", "ACE05", "ACE-2005", "ACE'05", "the ACE 2005 Shared Task"],
        ["median overall survival (mOS)", "mOS", "overall survival"],
        ["BERT", "a BERT-based model", "the BERT classifier"],
        ["bilingual evaluation understudy (BLEU)", "Bleu", "the bleu score"],
    ],
)
def test_one_thing_is_one_concept(forms):
    index = index_concepts(KeyedText(read("We treat breast cancer (BC).", *(f"We chose {form}." for form in forms))))
    assert len(index.concept) == len(forms) + 1
    assert len({*index.concept[1:]}) == 1


@pytest.mark.parametrize(
    "things",
    [
        ("DocRED", "DocRE"),
        ("IL-6", "IL-10"),
        ("MAP", "map"),
        ("WMT 2019", "WMT20"),
        ("self-supervised learning", "semi-supervised learning"),
        ("overall survival", "survival"),
        ("AIDS", "aid"),
        ("multiple sclerosis", "sclerosis"),
        ("oral cancer", "cancer"),
        ("higher education", "education"),
    ],
)
def test_different_things_stay_apart(things):
    assert concepts(*(f"We chose the {thing}." for thing in things)) == list(things)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The patients in this study had better performance on the dev set.", []),
        ("Melatonin improves sleep quality, and we control the pain.", ["melatonin", "sleep quality", "pain"]),
        ("Following Lee and Kim (2019) and Park et al., we train on CNN/Daily Mail.", ["CNN/Daily Mail"]),
        ("We gave vitamin D to women with type 2 diabetes.", ["vitamin D", "women", "type 2 diabetes"]),
        ("We treat ER/PR-positive breast cancer.", ["ER/PR-positive breast cancer"]),
    ],
)  # fmt: skip
def test_noun_phrases(text, expected):
    assert concepts(text) == expected


@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        ("evaluate on X", ["Alpha", "Beta", "Gamma"]),
        ("X corpus @name", ["Alpha", "Beta", "Gamma"]),
        ("assign ... or X", ["placebo"]),
        ("to X or", ["yoga"]),
        ("X ( n =", ["yoga"]),
        ("# X", ["women"]),
        ("X:*itis", ["arthritis"]),
        ("X ... assigned !@plural", ["arthritis"]),
        ("'assign ... X", []),
    ],
)
def test_cues(cue, expected):
    text = "We evaluated on the Alpha, Beta (see below) and Gamma corpora. "
    index = index_concepts(
        KeyedText(read(text + "Forty women with arthritis were assigned to yoga (n = 20) or placebo."))
    )
    assert [names(index)[mention] for mention in CueMatcher(index, {})(cue)] == expected


PIECES = ["Tumour", "bone density (BD)", "BD", "(", ")", ",", "and", "of", "/", "-", "\n", "  ", "ﬁeld", "é", "12", "."]


@settings(max_examples=25, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "hyphen-\nated word", "𝑥", "数据"]), max_size=25))
def test_offsets_point_into_the_sentences_as_they_are_shown(pieces):
    corpus = read("We saw trees " + " ".join(pieces))
    index = index_concepts(KeyedText(corpus))
    stream, (starts, ends) = index.tagged.stream, index.spans(np.arange(len(index.concept)))
    for line, start, end in zip(index.line, starts, ends, strict=True):
        sentence, offset = corpus.sentence_text(stream.sentence[line]), stream.line_start[line]
        assert sentence[start - offset : end - offset] == stream.text[start:end] != ""
    assert (index.first[1:] > index.last[:-1]).all()
