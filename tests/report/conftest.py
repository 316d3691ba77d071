"""Small made-up results, in which every text that a user supplies can be swapped for an awkward one."""

import re
import shutil
from collections import Counter
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pytest

from differentia import report
from differentia.results.comparison import (
    Aspect,
    Cell,
    Common,
    CommonWord,
    Comparison,
    Credible,
    Group,
    Mark,
    SampleSize,
    Sentence,
    Separation,
    Subject,
    Uptake,
    Word,
    WordRates,
)
from differentia.results.distributions import Distributions
from differentia.results.evidence import FINDING, PARTICIPANTS, Entry, EvidenceMatrix, Paper, Passage
from differentia.results.explanation import ExplainedWord, Explanation
from differentia.results.posterior import Posterior, SitePosterior
from differentia.results.units import Difference, SummaryScore, Unit, Units

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
AWKWARD = [
    "</script><script>window.ran = 1</script>",
    '"><img src=x onerror="window.ran = 1">',
    "[bold]loud[/bold] :smile: [link](x)",
    r"$x_1$ and $\frac$ *a* `b` | c &amp;",
    "{{ 1 }} {% raw %}",
    "=1+1",
    "1. # __proto__",
]


@pytest.fixture(params=AWKWARD)
def awkward(request):
    return request.param


@pytest.fixture(scope="session")
def make_comparison():
    """The first group has 10 papers and the others 12. Paper p has the sentences from 10p on."""

    def make(extra="", p_value=0.001, groups=2):
        names = [extra or "bees", "whales", *(f"group {number}" for number in range(3, groups + 1))]
        members = [name for name in names for _ in range(12)][2:]
        papers = [
            Paper(f"p{at}.pdf", name, f"Survey {at}", {"authors": f"Ito{at}, K.", "year": f"{2030 - at % 50}"})
            for at, name in enumerate(members)
        ]
        texts = {}

        def quote(text, word, paper, document, extra=""):
            text = texts[10 * paper] = f"{extra} {text}".strip()
            marks = tuple(Mark(*found.span(), word) for found in re.finditer(word, text))
            details = {"authors": "Lee, A.; Cho, B.", "year": "2019", "doi": "doi:10.1000/a<b>#1", "key": f"lee{paper}"}
            title, group = extra or "Field notes", members[paper]
            papers[paper] = Paper(document, group, title, details)
            return Sentence(text, document, title, 3, 10, 10 + len(text), 0.5, group, 10 * paper, marks, details)

        def passage(index):
            return Passage(texts.get(index, f"Note {index} is on pollen, MUC-6 and the tumour centres."), 3)

        def word(text, ratios, q_value, first, documents, *elsewhere):
            evidence = [*(10 * paper + 1 for paper in range(first, first + documents)), *elsewhere]
            return Word(text, *np.log(ratios), q_value, documents, 20, 2, 3, ratios[0], evidence=evidence)

        pollen = quote("Workers carry pollen to the hive.", "pollen", 0, extra or "hive.pdf", extra)
        krill = quote("Calves learn to filter krill.", "krill", 10, "sea.pdf")
        stray = quote("Some pollen drifts out to sea.", "pollen", 11, "drift.pdf")
        season = quote("Each season was recorded.", "season", 12, "log.pdf")
        first = [word("pollen", (8, 4, 16), 0.001, 0, 9, 110, 131), word(extra or "wax", (2, 0.8, 5), 0.04, 0, 3)]
        others = [
            Group(name, 12, [word("krill", (20, 5, 80), 0.002, members.index(name), 11)], [krill]) for name in names[1:]
        ]
        rates = np.array([[0.008, 0.002, 0.0005, 0.004]] + [[0.001, 0.001, 0.01, 0.004]] * (groups - 1))
        documents = np.array([[9, 3, 0, 8]] + [[2, 1, 11, 10]] * (groups - 1))
        return Comparison(
            [Group(names[0], 10, first, [pollen]), *others],
            Common([CommonWord("season", 0.004, 18)], [season]),
            Separation(p_value, 1000),
            skipped=[{"source": extra or "scan.pdf", "reason": "no text layer"}],
            settings={"model": extra or "contrast", "seed": 7},
            notices=[extra or "Two labels were merged."],
            rates=WordRates(
                ["pollen", extra or "wax", "krill", "season"],
                rates,
                np.full_like(rates, 0.3),
                documents,
                np.full(groups, 5000),
                documents * 2,
                rates,
            ),
            contexts={"pollen": [pollen, stray], "krill": [krill], "season": [season]},
            matrix=EvidenceMatrix(papers, [], [], passage, np.repeat(np.arange(len(papers)), 10)),
        )

    return make


@pytest.fixture(scope="session")
def make_table(make_comparison):
    """Three rows of concepts and one of words. Each count is that of the first so many papers of its group."""

    def make(groups=2, extra=""):
        comparison, entries = make_comparison(extra, groups=groups), []
        names = [extra or "intervention", "outcomes", "design"]
        rows = {name: [] for name in (*names, "results")}
        uptakes, first = [], 0

        def concept(row, term, documents, ratio=1.0, q_value=0.6, directions=()):
            for paper, direction in zip_longest(range(first, first + documents), directions):
                entries.append(Entry(paper, row, term, direction, 0.9, 10 * paper + 2 + names.index(row)))
            figures = np.log([ratio or 0.1, 0.05, 9]).tolist()
            belief = Credible(np.log(2), np.log(6), 0.97)
            tally = dict(Counter(directions)) or None
            return Word(term, *figures, q_value, documents, 0, 5, 0, ratio, None, belief, tally)

        for group in comparison.groups:
            is_first, quotes = not first, group.sentences * 2
            own = concept(names[0], extra or "nectar" if is_first else "sonar tags", 7, 4.0, 0.01)
            routes = [concept(names[0], f"migration route {number}", 4 - number) for number in range(4)]
            tumour = concept("outcomes", "tumor center", 6, directions=["lower", "no difference", "lower", "lower"])
            blind = concept("design", "double-blind", *((0, 0.0, 0.01) if is_first else (5, None, 0.01)))
            for paper, size in enumerate(["40", "1200", "620"], first):
                entries.append(Entry(paper, PARTICIPANTS, size, None, 1.0, 10 * paper + 5))
            entries.append(Entry(first, FINDING, "", None, 1.0, 10 * first))
            rows[names[0]].append(Cell(group.name, 0.25, 7, [own, *routes], quotes))
            rows["outcomes"].append(Cell(group.name, 0.25, 6, [tumour], quotes))
            rows["design"].append(Cell(group.name, 0.25, 5, [blind], quotes, SampleSize(620, 40, 1200, 3)))
            rows["results"].append(Cell(group.name, 0.25, 7, group.words[:1], quotes))
            uptakes.append(Uptake(group.name, 2, 0.2, 0.1, 0.4, [10 * first + 6, 10 * first + 16]))
            first += group.documents
        matrix = replace(
            comparison.matrix,
            entries=sorted(entries, key=lambda entry: entry.paper),
            aspects=[*names, PARTICIPANTS, FINDING],
            forms={"sonar tags": ["sonar tags", "STs"]},
        )
        return replace(
            comparison,
            aspects=[Aspect(name, [extra or "feeding"], cells, name != "results") for name, cells in rows.items()],
            subjects=[Subject(["pollen", "spring"], uptakes, 0)],
            separation=replace(comparison.separation, accuracy=0.9, chance=0.5),
            matrix=matrix,
        )

    return make


@pytest.fixture(scope="session")
def make_units():
    def make(extra=""):
        documents = [
            ["The fire closed 12 roads.", f"{extra} Rain is due.".strip(), f"Schools reopen soon. {extra}".strip()],
            ["Schools will reopen.", "A fire has closed 15 roads."],
        ]
        units = [
            Unit(
                "similar",
                [(0, 0), (1, 1)],
                ["fire", "roads"],
                [[(4, 8)], [(2, 6)]],
                0.9,
                [["12"], ["15"]],
                differences=[Difference("figure", ["12", "15"], [[(16, 18)], [(18, 20)]])],
            ),
            Unit("clause", [(0, 2), (1, 0)], [extra or "schools"], [[(0, 7)], [(0, 7)]], 0.6),
            Unit("unique", [(0, 1)], ["rain"], [[]], 0.8),
        ]
        summaries = [SummaryScore(extra or "brief.txt", [0], 2, 0.4, 0.5)]
        return Units(units, documents, [extra or "early.txt", "late.txt"], summaries, settings={"seed": 7})

    return make


@pytest.fixture(scope="session")
def make_explanation():
    def make(extra=""):
        words = [
            ExplainedWord("Bees", 0, 4, 0.1, 0.0, 0.7, 0.2, 0.1, 1),
            ExplainedWord("pollen", 11, 17, 0.5, np.log(8), 0.05, 0.15, 0.8, 0),
        ]
        text = f"Bees carry pollen. {extra}".strip()
        return Explanation(text, extra or "bees", extra or "hive.pdf", 0.35, words, 0.1, {"length": 0.5})

    return make


@pytest.fixture(scope="session")
def posterior():
    """Two groups, three topics (the last one dead), four words and six documents."""
    group_words = np.array([[0.6, 0.2, 0.1, 0.1], [0.1, 0.2, 0.6, 0.1]])
    topic_words = np.array([[0.1, 0.7, 0.15, 0.05], [0.05, 0.15, 0.1, 0.7], [0.25] * 4])
    shares = np.array([0.2, 0.3, 0.4, 0.6, 0.7, 0.8])
    group_topics = np.array([[0.75, 0.25, 0.0], [0.1, 0.9, 0.0]])
    deviations = np.array([[1.5, 0.0, -0.3, 0.1], [-0.4, 0.0, 1.2, 0.1]])
    variances = 0.1 + np.abs(deviations)
    sites = {
        "deviations": SitePosterior("Delta", "Newton", False, {"v": deviations}, deviations),
        "variances": SitePosterior("Gamma", "gradient", False, {}, variances),
    }
    distributions = Distributions(group_words, group_words.mean(0), topic_words, shares, group_topics)
    history = [-9.0, -7.0, -6.5, -6.4]
    return Posterior(distributions, sites, {}, None, {"topics": 3}, "collapsed", "log-likelihood", history, True, [2])


@pytest.fixture(scope="module")
def tab():
    playwright = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip(f"needs one of {', '.join(BROWSERS)} on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=QUIET, timeout=120_000)
        page = browser.new_page(offline=True, has_touch=True, permissions=["clipboard-read", "clipboard-write"])
        page.set_default_timeout(120_000)  # a busy machine must not fail a test
        playwright.expect.set_options(timeout=30_000)
        page.problems = []
        page.on("console", lambda message: page.problems.append(message.text))
        page.on("pageerror", lambda error: page.problems.append(str(error)))
        page.on("request", lambda request: request.is_navigation_request() or page.problems.append(request.url))
        yield page
        browser.close()


@pytest.fixture
def open_page(tab, tmp_path):
    """Every test that opens a page also checks that there was no console error and no request."""

    def open_(result, width=1280, media="screen", command=None):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        path.write_text(report.html_page(result, command=command), encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(media=media)
        tab.goto(path.as_uri())
        return tab

    tab.problems.clear()
    yield open_
    assert tab.problems == []
