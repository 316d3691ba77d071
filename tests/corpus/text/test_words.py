"""Words, languages, and what is kept out of the vocabulary."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from differentia.corpus import InputError, read
from differentia.corpus.text import Analyzer, tokens
from differentia.corpus.text.characters import character_kinds
from differentia.corpus.text.languages import LANGUAGES

TEXTS = {
    "de": [
        "Die Häuser und das Haus sind in der Stadt, aber wir sind nicht da.",
        "Ein Hund ist mit den Kindern im Garten.",
    ],
    "es": [
        "Las casas y la casa están en la ciudad, pero no en el campo.",
        "Un perro juega con los niños en el jardín.",
    ],
    "ru": [
        "Эти статьи и та статья уже в городе, но мы не там и не здесь.",
        "Собака была с ними в саду, а он был у нас.",
    ],
}


def vocabulary(text, **options):
    return set(read({"a": [text], "b": ["Zebras."]}, **options).vocabulary) - {"zebras"}


@pytest.mark.parametrize(
    "families",
    [
        ["positive positively positives positivity", "position positions positioned"],
        ["negative negatives", "negation negated"],
        ["objective objectives", "object objects"],
        ["give gives giving", "derive derived derivation", "drive drives driving"],
    ],
)
def test_an_adjective_is_not_its_noun(families):
    stems = [set(Analyzer().stems(family.split())) for family in families]
    assert [len(each) for each in stems] == [1] * len(families)
    assert len(set().union(*stems)) == len(families)


@pytest.mark.parametrize(
    ("language", "forms", "stop_word"),
    [("de", "Haus Häuser", "und"), ("es", "casa casas", "pero"), ("ru", "статья статьи", "но")],
)
def test_a_language_sets_stems_and_stop_words(language, forms, stop_word):
    groups = dict(zip("ab", TEXTS[language], strict=True))
    corpus = read(groups, language=LANGUAGES[language].title())
    first, second = corpus.word_ids(forms)
    assert first == second
    assert stop_word not in corpus.vocabulary
    assert not corpus.notices
    assert f"--language {language}" in read(groups).notices[0]


@pytest.mark.parametrize(
    ("language", "content", "function"),
    [
        ("de", "Mensch Zeit Jahr Recht", "und wurde dieser"),
        ("es", "trabajo estado país valor", "también según porque"),
        ("fr", "état valeur travail droit", "également dont avec"),
        ("it", "lavoro stato governo vita", "della perché questo"),
        ("pt", "sistema trabalho estado grupo", "também não pela"),
        ("ru", "жизнь человек время работа", "который также это"),
        ("no", "arbeid makt folk", "ikke også"),
        ("el", "γλώσσα", "είναι αυτό όμως"),
        ("ro", "limbă", "și niște"),
        ("zh", "结果 对比", "我们 因为"),
    ],
)
def test_stop_lists_hold_function_words_and_no_subject(language, content, function):
    analyzer = Analyzer(language)
    assert len(analyzer.terms(content)) == len(content.split())
    assert not analyzer.terms(f"{function} of the")


def test_english_under_another_language_gets_a_notice():
    groups = {
        "a": ["The cats are in the house, and they will be there for a while."],
        "b": ["It is a dog that we saw in it."],
    }
    assert "--language en" in read(groups, language="fi").notices[0]
    assert not read(groups).notices


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_reads_text(language):
    assert "zebra" in {
        word[:5] for word in read({"a": "Xylofon. Zebra.", "b": "Quarz. Zebra."}, language=language).vocabulary
    }


def test_elision_possessives_and_dotless_i():
    assert Analyzer("fr").tokens("L’homme qu'elle voit aujourd'hui") == ["homme", "elle", "voit", "aujourd'hui"]
    assert Analyzer().tokens("Lee’s cats don’t") == ["lee", "cats", "don't"]
    assert Analyzer("tr").tokens("IŞIK İzmir") == ["ışık", "izmir"]


def test_chinese_and_japanese_are_split_into_sentences_and_short_units():
    corpus = read(
        {"zh": ["我们研究文本摘要方法。摘要很有用，也很重要。"], "ja": ["私はモデルを研究します。結果は良いです。"]}
    )
    assert len(corpus.sentences) == 4
    assert {"摘要", "研究", "モデル", "結果"} <= set(corpus.vocabulary)
    assert max(map(len, corpus.vocabulary)) == 3
    assert corpus.sentences.length[0] == 6


def test_thai_asks_for_a_tokenizer():
    groups = {"a": ["แมวนอนอยู่บนเสื่อ"], "b": ["สุนัขเห่าเสียงดัง"]}
    with pytest.raises(InputError, match="--tokenizer"):
        read(groups)
    assert "แมว" in read(groups, tokenizer=lambda text: [text[:3], text[3:]]).vocabulary


@pytest.mark.parametrize(
    "aside",
    [
        "(Lee et al., 2019; Kim and van der Berg, 2020a; Müller-Roth 1999)",
        "as Lee, Kim, and O'Hara (2019) do",
        "as Lee et al. [3] do",
        "in Proceedings of the Fifth Workshop on Purring (EMNLP, ACL 2019)",
        "at https://example.org/owls/mice or lee@example.org",
    ],
)
def test_citations_venues_and_addresses_are_not_words(aside):
    text = f"Cats sleep {aside}."
    corpus = read({"a": [text], "b": ["Zebras."]})
    assert corpus.vocabulary == ["cats", "sleep", "zebras"]
    assert corpus.sentence_text(0) == text


def test_a_cited_name_stays_out_elsewhere_unless_it_is_mostly_a_word():
    assert vocabulary("Lee's cats sleep (Lee, 2019).") == {"cats", "sleep"}
    corpus = read({"a": ["Brown et al. saw brown cats and brown owls."], "b": ["Zebras."]})
    assert corpus.counts[0, corpus.vocabulary.index("brown")] == 2
    assert {"acl", "march", "paris"} <= vocabulary("An ACL injury (March 2007) in Paris, 2008, hurt.")


def test_back_matter_and_copyright_lines_are_not_read():
    body = "Cats sleep. " * 20
    paper = f"{body}\n\nAcknowledgements\n\nFunders paid.\n\nReferences\n\nA. Roe. 2019. Owls.\n\nB. Doe. 2020. Mice.\n"
    assert vocabulary(paper) == vocabulary(f"{body}© 2020 Example Press. All rights reserved.") == {"cats", "sleep"}
    assert "pointers" in vocabulary(f"{body}\n\nReferences\n\nPointers are like them.")


@given(st.text("ab é猫犬'1", max_size=60))
def test_hashing_finds_exactly_the_distinct_words(text):
    starts, ends = tokens.word_spans(character_kinds(text))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokens, "_HASHED_AT_ONCE", 3)
        words, which = tokens.distinct_words(text, starts, ends)
    assert [words[i] for i in which] == [text[start:end] for start, end in np.column_stack([starts, ends])]
    assert len(set(words)) == len(words)


@pytest.mark.parametrize("hyphen", ["-", "\u2010"])
def test_a_prefix_counts_with_its_word_with_or_without_a_hyphen(hyphen):
    closed = "Pretrained multicentre noninferiority models stay problem free."
    texts = {"a": [closed], "b": [f"Pre{hyphen}trained multi-center non-inferiority models stay problem-free."]}
    counts = read(texts).counts.toarray()
    assert counts[0].tolist() == counts[1].tolist()
    assert Analyzer().terms("re-sign") != Analyzer().terms("resign")
