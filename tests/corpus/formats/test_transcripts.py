"""Transcripts, chats and subtitles: only what was said is counted and quoted."""

import pytest

from differentia.corpus._read import survey
from differentia.corpus.text import quote, split_sentences

TIDE, CRABS = "The tide fills the rock pools twice a day.", "Crabs hide under the weed until it returns."


def sentences(text, language="en"):
    return [quote(text, *span) for span in split_sentences(text, language)]


def quotable(corpus):
    return [corpus.sentence_text(i) for i, is_prose in enumerate(corpus.sentences.is_prose) if is_prose]


@pytest.mark.parametrize(
    "turn",
    [
        "[00:0{n}:12] {name}: ",
        "{name} (00:0{n}):\n",
        "{name}  0:1{n}\n",
        "0{n}:15 {name}: ",
        "{name}: ",
        "**{name}:** ",
        "[3/5/21, 9:0{n}:10\u202fPM] {name}: ",
    ],
)
def test_speakers_and_times_are_neither_counted_nor_quoted(files, turn):
    said = [TIDE, CRABS, "Gulls wait on the wall above them.", "Children bring their nets at low water."]
    names = ["Pia Lund", "Speaker 2"] * 2
    text = "\n".join(turn.format(n=n, name=names[n]) + said[n] for n in range(4))
    corpus = survey(files.write("talk.md" if "*" in turn else "talk.txt", text))
    assert quotable(corpus) == said
    assert not {"pia", "lund", "speaker"} & set(corpus.vocabulary)


@pytest.mark.parametrize("time", ["0:0{n}\n", "[00:0{n}.000 --> 00:0{n}.900]  "])
def test_a_time_inside_a_sentence_does_not_end_it(time):
    text = "\n".join(
        time.format(n=n) + part for n, part in enumerate(["The tide fills", "the rock pools twice a day."])
    )
    assert sentences(text) == [TIDE]


def test_a_label_in_prose_is_no_speaker():
    text = f"Warning: {TIDE}\n\nTable 1: Counts.\n\n10:30 is the best hour."
    assert sentences(text) == [f"Warning: {TIDE}", "Table 1: Counts.", "10:30 is the best hour."]


@pytest.mark.parametrize(
    ("name", "cue"),
    [
        ("a.vtt", "00:0{n}.000 --> 00:0{n}.900 align:start\n<v Pia Lund>{text}</v>\n\n"),
        ("a.vtt", "{n}\n00:00:0{n}.000 --> 00:00:0{n}.900\nPia Lund: {text}\n\n"),
        ("a.txt", "{n}\n00:00:0{n},000 --> 00:00:0{n},900\n<i>{text}</i>\n\n"),
    ],
)
def test_subtitles(files, name, cue):
    parts = ["The tide fills the", "rock pools twice", "rock pools twice", "a day. [Music]"]
    text = "WEBVTT\n\nNOTE by hand\n\n" * (name == "a.vtt") + "".join(
        cue.format(n=n, text=t) for n, t in enumerate(parts)
    )
    assert files.paragraphs(name, text) == [TIDE]


@pytest.mark.parametrize(
    ("cues", "paragraphs"),
    [
        (["We counted\n300\ncrabs at", "-5 degrees."], ["We counted 300 crabs at -5 degrees."]),
        (["<i>(door slams) The tide...</i>", "...is in.", "- MAN: Good."], ["The tide is in.", "Good."]),
        (["pia: The tide", "pia: is in.", "ben's phone: Good."], ["The tide is in.", "Good."]),
        (["河水每天", "涨两次。"], ["河水每天涨两次。"]),
    ],
)
@pytest.mark.parametrize("cue", ["7\n00:00:01,000 --> 00:00:02,000\n{}\n", "0:00:01.000,0:00:02.000\n{}\n\n"])
def test_what_subtitles_say(files, cue, cues, paragraphs):
    assert files.paragraphs("a.txt", "".join(map(cue.format, cues))) == paragraphs


def test_the_names_of_a_chat_need_no_capitals():
    chat = f"1/5/21, 3:04 PM - pia: {TIDE}\n1/5/21, 3:05 PM - +44 7700 900123: {CRABS}\n" * 2
    assert sentences(chat) == [TIDE, CRABS] * 2
