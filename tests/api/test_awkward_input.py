"""Awkward collections, from the files on disk to every kind of output."""

import csv
import io
import json
import random
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

import differentia

MARKUP = ["<script>alert(1)</script>", "[bold]", "$x_1$", "{{ 1 }}", "\x1b[2J", "=1+1"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def invented(number):
    """A word that no stemmer takes for another."""
    return "".join(SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(3)) + "x"


def collection(sizes, seed=0):
    """Records in which each group has two words of its own among words that all share, and those words."""
    draw, shared = random.Random(seed), [invented(number) for number in range(200)]
    own = {f"group {g}": [invented(1000 + 2 * g), invented(1001 + 2 * g)] for g in range(len(sizes))}

    def sentence(word):
        return "The {} of a {} is in the {} with {} and {}.".format(word, *draw.choices(shared, k=4))

    return [
        {"group": name, "text": " ".join(map(sentence, words * 2))}
        for (name, words), size in zip(own.items(), sizes, strict=True)
        for _ in range(size)
    ], own


def written(folder, records):
    path = folder / "records.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


@pytest.mark.parametrize("sizes", [[500, 5], [3] * 300], ids=["a hundred times the size", "300 groups"])
def test_every_group_gets_its_own_words_and_sentences(cli, tmp_path, sizes):
    records, own = collection(sizes)
    options = "--format", "json", "--sentences", 2, "--aspects", "none"
    status, out, _ = cli("compare", written(tmp_path, records), *options)
    groups = json.loads(out)["groups"]
    assert status == 0
    assert [group["documents"] for group in groups] == sizes
    for group in groups:
        listed = [word["word"] for word in group["words"] if " " not in word["word"]]
        assert set(listed[:2]) == set(own[group["name"]])
        assert {sentence["text"].split()[1] for sentence in group["sentences"]} == set(own[group["name"]])


def test_two_groups_of_two_short_documents(cli, tmp_path):
    texts = {
        "cats": ["Cats purr when they rest in the sun.", "A cat will purr and hunt at night."],
        "dogs": ["Dogs bark when they see the postman.", "A dog will bark and dig at night."],
    }
    records = [{"group": group, "text": text} for group in texts for text in texts[group]]
    result = json.loads(cli("compare", written(tmp_path, records), "--format", "json").out)
    for group, word in zip(result["groups"], ("purr", "bark"), strict=True):
        assert word in [entry["word"] for entry in group["words"][:3]]
        assert group["sentences"][0]["text"] in texts[group["name"]]
    assert result["separation"]["p_value"] > 0.05


def test_a_topic_cannot_take_a_tiny_groups_words(cli, tmp_path):
    texts = {
        "a": "Müller explains how cats purr. Cats sleep in the sun for hours.",
        "b": "Dogs bark at the postman every morning. A dog digs holes in the garden.",
    }
    records = [{"group": group, "text": text} for group, text in texts.items()]
    result = json.loads(cli("compare", written(tmp_path, records), "--format", "json").out)
    assert all(len(group["words"]) >= 6 for group in result["groups"])


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """A saved fit with one group for each piece of markup, which is in its name, ids, titles and sentences."""
    records = [
        {
            "group": f"{markup} group",
            "id": f"{markup} id {number}",
            "title": f"{markup} title",
            "text": f"The {invented(g)} tag {markup} was typed by a {invented(100 + 3 * g + number)} in this text.",
        }
        for g, markup in enumerate(MARKUP)
        for number in range(3)
    ]
    folder = tmp_path_factory.mktemp("marked")
    differentia.fit(written(folder, records)).save(folder / "marked.fit")
    return folder / "marked.fit"


class Page(HTMLParser):
    """The text that a browser would show, and the scripts that it would run."""

    def __init__(self, html):
        super().__init__()
        self.text, self.scripts = "", []
        self.feed(html)

    def handle_data(self, data):
        if self.cdata_elem is None:
            self.text += data
        else:
            self.scripts.append(data)


def assert_shown_as_typed(text):
    assert "\x1b" not in text
    for markup in MARKUP:
        spelt = markup.replace("\x1b", r"\x1b")
        assert f"{spelt} group" in text
        assert f"tag {spelt} was" in text


def test_markup_stays_text_in_the_terminal_and_the_report(cli, marked, tmp_path):
    assert_shown_as_typed(cli("compare", marked, "--report", tmp_path / "report.html").out)
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert_shown_as_typed(page.text)
    assert not any("<script>alert" in script or script.startswith("alert") for script in page.scripts)


def test_markup_stays_text_in_markdown(cli, marked):
    page = Page(MarkdownIt().enable("table").render(cli("compare", marked, "--format", "markdown").out))
    assert_shown_as_typed(page.text)
    assert not page.scripts


def test_markup_stays_text_in_csv(cli, marked):
    cells = [cell for row in csv.reader(io.StringIO(cli("compare", marked, "--format", "csv").out)) for cell in row]
    assert_shown_as_typed(" ".join(cells))
    assert not any(cell.startswith("=") for cell in cells)


def test_markup_is_exact_in_json(cli, marked):
    out = cli("compare", marked, "--format", "json").out
    assert "\x1b" not in out
    for group, markup in zip(json.loads(out)["groups"], MARKUP, strict=True):
        assert group["name"] == f"{markup} group"
        assert f"tag {markup} was" in group["sentences"][0]["text"]


def test_markup_stays_text_in_plots(marked):
    from matplotlib.figure import Figure
    from matplotlib.text import Text

    figure = Figure()
    differentia.compare(marked).plot("$x_1$ group", ax=figure.subplots())
    figure.savefig(io.BytesIO())
    assert any(r"\$x_1\$ group" in text.get_text() for text in figure.findobj(Text))


def test_inspect_spells_out_escape_codes(cli, marked):
    source = marked.with_name("records.jsonl")
    for flags in ([], ["--document", "13", "--sentences"]):
        out = cli("inspect", source, *flags).out
        assert "\x1b" not in out
        assert r"\x1b[2J" in out
