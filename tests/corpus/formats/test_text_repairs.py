import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from differentia.corpus.errors import InputError
from differentia.corpus.formats.decoding import decode
from differentia.corpus.text.abstracts import read_abstract
from differentia.corpus.text.hyphens import LineJoiner
from differentia.corpus.text.repairs import clean_line

quick = settings(max_examples=100, deadline=None, derandomize=True)
TEXT = "Müller's naïve café model\nworks."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, line_end):
    notices = []
    assert decode(TEXT.replace("\n", line_end).encode(encoding), "a.txt", None, notices) == TEXT
    assert bool(notices) == (encoding == "cp1252")


def test_valid_utf8_is_never_taken_for_cp1252():
    text = "With respect to p(ωi), θ∈Θ and ∑ωi≤1, we can find é."
    assert decode(text.encode(), "a.txt") == text


def test_other_encodings_must_be_named():
    russian = "Река несёт песок с холмов до самого моря."
    with pytest.raises(InputError, match=r"a\.txt.*--encoding"):
        decode(russian.encode("cp1251"), "a.txt")
    assert decode(russian.encode("cp1251"), "a.txt", "cp1251") == russian
    with pytest.raises(InputError, match="unknown encoding"):
        decode(b"text", "a.txt", "utf-9")
    with pytest.raises(InputError, match="binary"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "a.txt")


@quick
@given(
    st.text(st.characters(categories=["L", "N", "P", "Zs"], exclude_characters="Ãâ")),
    st.sampled_from(["utf-8", "utf-16", "utf-32"]),
)
def test_unicode_round_trip(text, encoding):
    assert decode(text.encode(encoding), "a.txt") == text


@quick
@given(st.binary())
def test_any_bytes_give_text_or_a_refusal(data):
    try:
        text = decode(data, "a.txt")
    except InputError as error:
        assert "a.txt" in str(error)
    else:
        assert b"\r" not in text.encode()


def test_ligatures_and_invisible_characters():
    assert clean_line(" ﬁnd  an eﬃcient\nsum\xadmary\x00\u200b ") == "find an efficient summary"


@quick
@given(st.text())
def test_cleaning_twice_changes_nothing(text):
    assert clean_line(clean_line(text)) == clean_line(text)


@pytest.mark.parametrize(
    ("line", "following", "elsewhere", "joined"),
    [
        ("summa-", "rization", "", "summarization"),
        ("group-", "specific", "", "group-specific"),
        ("pre-", "trained", "pre-trained", "pre-trained"),
        ("pre-", "trained", "pretrained", "pretrained"),
        ("other-", "wise", "other wise", "otherwise"),
        ("with-", "out", "with out", "without"),
        ("river-", "mouth", "river mouth", "river-mouth"),
        ("non-", "English", "", "non-English"),
        ("C++-", "based", "", "C++-based"),
        ("statically-", "typed", "", "statically-typed"),
        ("3-", "way", "", "3-way"),
        ("state-of-the-", "art", "", "state-of-the-art"),
        ("short-", "and long-term", "", "short- and long-term"),
        ("thous-", "and people", "thousand", "thousand people"),
        ("河流", "泥沙", "", "河流泥沙"),
        ("two", "words", "", "two words"),
    ],
)
def test_joining_lines(line, following, elsewhere, joined):
    assert LineJoiner(f"{line}\n{following}\n{elsewhere}").continued(line, following) + following == joined


@quick
@given(st.from_regex(r"[a-z]{4,12}", fullmatch=True), st.integers(1, 3), st.sampled_from(["", "-"]))
def test_the_documents_own_spelling_decides(word, cut, joint):
    left, right = word[:cut], word[cut:] + "x"
    assert LineJoiner(f"{left}{joint}{right}").continued(f"{left}-", right) == left + joint


@pytest.mark.parametrize(
    ("exported", "clean"),
    [
        ("Sand moves. © 2020 Elsevier B.V. All rights reserved.", "Sand moves."),
        ("Sand moves. (C) 2020 The Authors.", "Sand moves."),
        ("<jats:p>CO<sub>2</sub> &amp; sand.</jats:p><jats:p>Mud.</jats:p>", "CO2 & sand.\n\nMud."),
        ("[No abstract available]", ""),
        ("Copyright law changed. Then a<b and c>d, as <script> shows.",) * 2,
    ],
)
def test_abstracts(exported, clean):
    assert read_abstract(exported)[0] == clean
