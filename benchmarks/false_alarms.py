"""False alarms and power of each design, on real text and with no option given (see docs/uncertainty.md).

false_alarms.py ABSTRACTS PAPERS SPEECHES

ABSTRACTS needs groups and a year, and its largest group but one is used. PAPERS are full texts in groups. SPEECHES are
passages with a president, a speech and a year. Each draw deals documents into groups that do not differ, then again
with ten common words made several times as frequent in the first group. The design is chosen from the metadata, as
`compare` and `trends` choose it.
"""

import argparse
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

import differentia
from differentia.corpus import Corpus
from differentia.summarize.statistics import (
    Design,
    ShareStatistics,
    TermStatistics,
    make_design,
    renumbered,
    separation,
    time_design,
)
from differentia.summarize.trends.significance import find_changes

PLANTED = 10
LINE = "Reprinted with kind permission from the annual volume {}, which readers may keep for private study."
Random = np.random.Generator


class Draw(NamedTuple):
    corpus: Corpus
    times: int = 5  # how much more frequent the planted words are


Designs = Iterator[tuple[str, Callable[[Random], Draw]]]


def corpus_of(counts: sparse.csr_array, groups: np.ndarray, **fields: np.ndarray) -> Corpus:
    return Corpus.from_counts(counts[:, np.flatnonzero(np.bincount(counts.indices) > 1)], groups, metadata=fields)


def dealt(*sizes: int) -> np.ndarray:
    return np.repeat(np.arange(len(sizes)), sizes)


def sample(corpus: Corpus, size: int, random: Random) -> np.ndarray:
    return random.choice(len(corpus.documents), size, replace=False)


def thinned(counts: sparse.csr_array, shares: np.ndarray, random: Random) -> sparse.csr_array:
    counts = counts.copy()
    counts.data = random.binomial(counts.data, np.repeat(shares, np.diff(counts.indptr)))
    counts.eliminate_zeros()
    return counts


def planted(counts: sparse.csr_array, extra: np.ndarray, random: Random) -> tuple[sparse.csr_array, np.ndarray]:
    """In some of the 300 commonest words, each document gains the uses of `extra` others, scaled to its length."""
    words = random.choice(np.argsort(-np.bincount(counts.indices))[50:300], PLANTED, replace=False)
    own, lengths = counts[:, words].toarray(), np.maximum(counts.sum(1), 1)
    added = np.zeros(own.shape)
    for turn in range(int(np.ceil(extra.max()))):
        others = random.permutation(len(own))
        added += own[others] * (lengths / lengths[others] * (random.random(len(own)) < extra - turn))[:, None]
    rows, columns = np.nonzero(added := np.floor(added + random.random(own.shape)).astype(int))
    return counts + sparse.csr_array((added[rows, columns], (rows, words[columns])), counts.shape), words


def significant(counts: sparse.csr_array, design: Design, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return two groups x words masks: which rates among words, and which shares of documents, have q < 0.05."""
    rates, words = TermStatistics(design, counts, counts.sum(1), seed=seed), np.arange(counts.shape[1])
    by_rate = [rates.estimates(group, words).q_value for group in range(design.num_groups)]
    return np.array(by_rate) < 0.05, ShareStatistics(design, counts).q_values < 0.05


def comparisons(abstracts: Corpus, papers: Corpus, speeches: Corpus) -> Designs:
    years, spoken = (np.array(corpus.metadata_column("year"), int) for corpus in (abstracts, speeches))
    president, speech = (renumbered(np.array(speeches.metadata_column(name))) for name in ("president", "speech"))

    def plain(corpus: Corpus, *sizes: int, times: int = 5, kept: float = 1) -> Callable[[Random], Draw]:
        def draw(random: Random) -> Draw:
            counts, groups = corpus.counts[sample(corpus, sum(sizes), random)], dealt(*sizes)
            return Draw(corpus_of(thinned(counts, np.where(groups, 1, kept), random), groups), times)

        return draw

    def overlapping(random: Random) -> Draw:
        rows = sample(abstracts, 140, random)[np.r_[:80, 60:140]]
        return Draw(replace(corpus_of(abstracts.counts[rows], dealt(80, 80)), works=rows))

    def as_text(change: Callable[[list[str], Random], list[str]]) -> Callable[[Random], Draw]:
        def draw(random: Random) -> Draw:
            texts = [abstracts.documents.text(row) for row in sample(abstracts, 120, random)]
            return Draw(differentia.read({"a": change(texts[:60], random), "b": texts[60:]}))

        return draw

    def copies(texts: list[str], _: Random) -> list[str]:
        return texts + [text.replace(" the ", " a ", 1) + " Code is released." for text in texts[:12]]

    def lines(texts: list[str], random: Random) -> list[str]:
        return [f"{text} {LINE.format(random.integers(99))}" if random.random() < 0.5 else text for text in texts]

    def by_year(size: int, bias: float, times: int) -> Callable[[Random], Draw]:
        def draw(random: Random) -> Draw:
            rows = sample(abstracts, size, random)
            groups = (random.random(size) < np.where(years[rows] > np.median(years), bias, 1 - bias)).astype(int)
            return Draw(corpus_of(abstracts.counts[rows], groups, year=years[rows]), times)

        return draw

    def by_speaker(units: np.ndarray, by_era: bool = False) -> Callable[[Random], Draw]:
        def draw(random: Random) -> Draw:
            middles = np.bincount(units, spoken) / np.bincount(units)
            while True:
                keys = random.normal(size=len(middles)) + by_era * (middles - middles.mean()) / middles.std()
                groups = (keys > np.median(keys)).astype(int)[units]
                if spoken[groups == 0].max() > spoken[groups == 1].min():  # or they are two periods, which do differ
                    break
            return Draw(corpus_of(speeches.counts, groups, president=president, speech=speech, year=spoken))

        return draw

    yield "5 + 5 papers", plain(papers, 5, 5, times=10)
    yield "6 + 6 + 6 papers", plain(papers, 6, 6, 6, times=10)
    yield "60 + 60 abstracts", plain(abstracts, 60, 60)
    yield "20 + 500 abstracts", plain(abstracts, 20, 500)
    yield "500 + 500 abstracts", plain(abstracts, 500, 500, times=3)
    yield "500 + 500, and a stray group of 3", plain(abstracts, 500, 500, 3, times=3)
    yield "15 papers cut to a tenth + 35 whole", plain(papers, 15, 35, kept=0.1)
    yield "200 abstracts cut to 60% + 200 whole", plain(abstracts, 200, 200, times=3, kept=0.6)
    yield "80 + 80, of which 20 are shared", overlapping
    yield "60 + 60, and 12 near-copies", as_text(copies)
    yield "60 + 60, 30 with a publisher's line", as_text(lines)
    yield "120 abstracts, 75% old against 75% new", by_year(120, 0.75, 5)
    yield "1,000 abstracts, 85% old against 85% new", by_year(1000, 0.85, 3)
    yield "13 presidents", by_speaker(president)
    yield "13 presidents, mostly early against mostly late", by_speaker(president, by_era=True)
    yield "39 speeches", by_speaker(speech)


def trend_designs(abstracts: Corpus, speeches: Corpus) -> Designs:
    """A corpus's groups are the periods."""
    president = renumbered(np.array(speeches.metadata_column("president")))

    def shuffled(size: int, growth: float = 1, times: int = 3) -> Callable[[Random], Draw]:
        def draw(random: Random) -> Draw:
            periods = np.arange(size) % 10
            counts = thinned(abstracts.counts[sample(abstracts, size, random)], growth ** (periods / 9 - 1), random)
            return Draw(corpus_of(counts, periods), times)

        return draw

    def by_speaker(random: Random) -> Draw:
        return Draw(corpus_of(speeches.counts, random.permutation(13)[president], president=president), 10)

    yield "300 abstracts in 10 periods", shuffled(300, times=5)
    yield "3,000 abstracts", shuffled(3000)
    yield "3,000 abstracts that double in length", shuffled(3000, growth=2)
    yield "13 presidents in random order", by_speaker


def changes(counts: sparse.csr_array, design: Design) -> np.ndarray:
    """Return a directions x words mask of those with q < 0.05. The first direction is rising."""
    found = find_changes(counts, np.maximum(counts.sum(1), 1), design, np.arange(design.num_groups))
    return np.array(list(found.q_values.values())) < 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs=3)
    parser.add_argument("--draws", type=int, default=200, help="without a difference; a fifth as many have one")
    parser.add_argument("--only", default="", help="a regular expression for the names of the designs to run")
    args = parser.parse_args()
    abstracts, papers, speeches = map(differentia.read, args.sources)
    abstracts = abstracts.subset(abstracts.group_ids == np.argsort(np.bincount(abstracts.group_ids))[-2])

    print("| Design | Alarms: test | plain test | any rate | any share | Planted | Power: test | rates | shares |")
    print("|" + " --- |" * 9)
    for name, make in (each for each in comparisons(abstracts, papers, speeches) if re.search(args.only, each[0])):
        alarms, power = [], []
        for seed in range(args.draws):
            corpus, times = make(random := np.random.default_rng(seed))
            design = make_design(corpus)
            found, words = separation(corpus.counts, design, seed), significant(corpus.counts, design, seed)
            alarms.append((found.differ, (found.plain_p_value or found.p_value) < 0.05, *map(np.any, words)))
            if seed % 5 == 0:
                counts, chosen = planted(corpus.counts, (times - 1) * (design.group_ids == 0), random)
                shares = [mask[0, chosen].mean() for mask in significant(counts, design, seed)]
                power.append((separation(counts, design, seed).differ, *shares))
        cells = [*map("{:.1%}".format, np.mean(alarms, 0)), f"×{times}", *map("{:.0%}".format, np.mean(power, 0))]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    print("\n| Trends | Alarms: any word | Planted | Power: words |\n|" + " --- |" * 4)
    for name, make in (each for each in trend_designs(abstracts, speeches) if re.search(args.only, each[0])):
        any_word, rising = [], []
        for seed in range(args.draws):
            corpus, times = make(random := np.random.default_rng(seed))
            design = time_design(corpus, corpus.group_ids, np.arange(len(corpus.groups)))
            any_word.append(changes(corpus.counts, design).any())
            if seed % 5 == 0:
                growth = (times - 1) * design.group_ids / (design.num_groups - 1)
                counts, chosen = planted(corpus.counts, growth, random)
                rising.append(changes(counts, design)[0, chosen].mean())
        print(f"| {name} | {np.mean(any_word):.1%} | ×{times} | {np.mean(rising):.0%} |", flush=True)


if __name__ == "__main__":
    main()
