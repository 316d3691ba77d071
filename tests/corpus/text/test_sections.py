"""Headings and the labels of structured abstracts."""

import pytest

from differentia.corpus import read
from differentia.corpus._read import survey
from differentia.corpus.text.sections import Heading, outline

WARM, COUNT, LEAVE = (
    "Tidal ponds warm quickly in the early spring.",
    "We counted the snails of each pond at noon.",
    "Snails leave the shallow edge before it dries.",
)


def headed(source):
    corpus = survey({"a": [source]} if isinstance(source, str) else source)
    names, sentences = [*corpus.headings, None], corpus.sentences
    found = [(names[sentences.heading[i]], corpus.sentence_text(i)) for i in sentences.is_prose.nonzero()[0]]
    return found, set(corpus.vocabulary)


@pytest.mark.parametrize(
    "form",
    [
        "BACKGROUND: {} METHODS: {} CONCLUSIONS: {}",
        "Background:{}Methods:{}Conclusions:{}",
        "Background{}Methods{}Conclusions{}",
        "BACKGROUND{}METHODS{}CONCLUSIONS{}",
        "Abstract Background {} Methods {} Conclusions {}",
        "Background. {} Methods. {} Conclusions. {}",
        "Background – {} Methods – {} Conclusions – {}",
        "Background\n{}\nMethods\n{}\nConclusions\n{}",
        "1 Background\n\n{}\n\n2. Methods\n\n{}\n\nIII. CONCLUSIONS\n\n{}",
        "# Ponds\n\n## Background\n{}\n\n## Methods\n{}\n\n## Conclusions\n{}",
        "Background\n==========\n{}\n\nMethods\n=======\n{}\n\nConclusions\n===========\n{}",
    ],
)
def test_labels_are_structure(form):
    found, words = headed(form.format(WARM, COUNT, LEAVE))
    assert found == [("background", WARM), ("methods", COUNT), ("conclusions", LEAVE)]
    assert not words & {"abstract", "background", "methods", "conclusions"}


@pytest.mark.parametrize(
    "text",
    [
        "Background noise hides the calls. Results vary with the wind.",
        "Background Oriented Schlieren shows the flow. Method B is the faster one.",
        "Design: it is sleek and light.",
        "BERT: a model of language.",
        "Abstract Meaning Representation is a graph.",
        "Results A and B agree with ours.",
    ],
)
def test_ordinary_words_are_no_labels(text):
    found, _ = headed(text)
    assert " ".join(sentence for _, sentence in found) == text and {name for name, _ in found} == {None}


def test_any_label_in_capitals_counts_beside_a_usual_one():
    found, _ = headed(f"AIM: {WARM} WHAT WAS DONE: {COUNT} Design, Setting, and Participants: {LEAVE}")
    assert [name for name, _ in found] == ["aim", "what was done", "design, setting, and participants"]


@pytest.mark.parametrize(
    "text",
    [
        "Objective Moss was seen. Design and Setting Two walls ran. Participants 12 owners came. Results Ten grew up.",
        "ObjectiveCOVID-19 was seen.Design and SettingA wall ran.ParticipantsTen owners came.Results25 mosses grew.",
    ],
)
def test_lesser_labels_need_no_colon_among_others(text):
    assert [name for name, _ in headed(text)[0]] == ["objective", "design and setting", "participants", "results"]


def test_a_subsection_keeps_its_section():
    found, words = headed(f"{WARM}\n\n3 Field trials\n\n3.1 Ponds\n\n{COUNT}\n\n4 Shade effects\n\n{LEAVE}")
    assert [name for name, _ in found] == [None, "field trials / ponds", "shade effects"]
    assert "shade" in words


def test_usual_sections_hold_the_others_whatever_their_type():
    titles = {"Methods": 2, "Ponds": 1, "Results": 2, "Discussion": 2}
    names = [name for _, name in outline(Heading(50, *pair) for pair in titles.items())]
    assert names == ["methods", "methods / ponds", "results", "discussion"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<h1>Ponds</h1><h2>Abstract</h2><p>{}<h2>2 Trials</h2><h3>Counts</h3><p>{}<h2>Shade</h2><p>{}"),
        (
            "a.tex",
            r"\begin{{abstract}}{}\end{{abstract}}\section{{Trials}}\subsection{{Counts}}{}\section{{Shade}}{}",
        ),
        (
            "a.xml",
            "<article><front><article-meta><abstract><p>{}</p></abstract></article-meta></front><body><sec>"
            "<title>Trials</title><sec><title>Counts</title><p>{}</p></sec></sec>"
            "<sec><title>Shade</title><p>{}</p></sec></body></article>",
        ),
        (
            "a.tei",
            "<TEI><teiHeader><abstract><p>{}</p></abstract></teiHeader><text><body><div><head n='1'>Trials</head></div>"
            "<div><head n='1.1'>Counts</head><p>{}</p></div><div><head n='2'>Shade</head><p>{}</p></div></body></text>"
            "</TEI>",
        ),
    ],
)
def test_readers_give_their_sections(tmp_path, name, content):
    (tmp_path / name).write_text(content.format(WARM, COUNT, LEAVE))
    assert headed(tmp_path / name)[0] == [("abstract", WARM), ("trials / counts", COUNT), ("shade", LEAVE)]


def test_sections_survive_saving_subsets_and_encoding(tmp_path):
    abstract = f'{WARM} <AbstractText Label="FIELD WORK">{COUNT}</AbstractText>'
    read([{"group": "a", "abstract": LEAVE}, {"group": "b", "abstract": abstract}]).save(tmp_path / "a")
    corpus = read(tmp_path / "a").subset([1])
    assert corpus.documents[0].text == f"{WARM}\n\n{COUNT}"
    for each in (corpus, corpus.encode(list(corpus.documents))):
        assert (each.headings, each.sentences.heading.tolist()) == (["field work"], [-1, 0])
