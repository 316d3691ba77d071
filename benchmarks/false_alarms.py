"""False alarms and power of each design, on real text (see docs/uncertainty.md).

false_alarms.py ABSTRACTS PAPERS SPEECHES

ABSTRACTS needs groups and a year, and its largest group but one is used. PAPERS are full texts in groups. SPEECHES are
passages with a president, a speech and a year. Each draw deals documents into groups that do not differ, then again
with ten common words made several times as frequent in the first group.
"""

import argparse
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

import differentia
from differentia.corpus import Corpus
from differentia.summarize.statistics.design import Design, renumbered
from differentia.summarize.statistics.figures import TermStatistics
from differentia.summarize.statistics.permutation_test import separation
from differentia.summarize.trends.significance import find_changes

PLANTED = 10
LINE = "Reprinted with kind permission from the annual volume {}, which readers may keep for private study."
Random = np.random.Generator


class Draw(NamedTuple):
    counts: sparse.csr_array
    design: Design
    times: int = 5  # how much more frequent the planted words are


def dealt(sizes: list[int]) -> Design:
    return Design(np.repeat(np.arange(len(sizes)), sizes), len(sizes))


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


def judged(counts: sparse.csr_array, design: Design, seed: int) -> tuple[bool, np.ndarray]:
    """Whether the groups are said to differ, and groups x words: which are firm."""
    statistics, words = TermStatistics(design, counts, counts.sum(1), seed=seed), np.arange(counts.shape[1])
    firm = [statistics.figures(group, words).q_value < 0.05 for group in range(design.num_groups)]
    return separation(counts, design, seed).differ, np.array(firm)


def comparisons(abstracts: Corpus, papers: Corpus, speeches: Corpus) -> Iterator[tuple[str, Callable[[Random], Draw]]]:
    years = np.array(abstracts.metadata_column("year"), int)
    president, speech = (renumbered(np.array(speeches.metadata_column(name))) for name in ("president", "speech"))
    spoken = np.array(speeches.metadata_column("year"), int)

    def plain(corpus: Corpus, sizes: list[int], times: int = 5) -> Callable[[Random], Draw]:
        return lambda random: Draw(corpus.counts[sample(corpus, sum(sizes), random)], dealt(sizes), times)

    def lengths(random: Random) -> Draw:
        return Draw(
            thinned(papers.counts[sample(papers, 50, random)], np.repeat([0.1, 1], [15, 35]), random), dealt([15, 35])
        )

    def as_text(change: Callable[[list[str], Random], list[str]], **options: bool) -> Callable[[Random], Draw]:
        def draw(random: Random) -> Draw:
            texts = [abstracts.documents.text(row) for row in sample(abstracts, 120, random)]
            corpus = differentia.read({"a": change(texts[:60], random), "b": texts[60:]}, **options)
            return Draw(corpus.counts, Design(corpus.group_ids, 2))

        return draw

    def copies(texts: list[str], _: Random) -> list[str]:
        return texts + [text.replace(" the ", " a ", 1) + " Code is released." for text in texts[:12]]

    def lines(texts: list[str], random: Random) -> list[str]:
        return [f"{text} {LINE.format(random.integers(99))}" if random.random() < 0.5 else text for text in texts]

    def by_year(adjust: bool) -> Callable[[Random], Draw]:
        def draw(random: Random) -> Draw:
            rows = sample(abstracts, 1000, random)
            groups = (random.random(1000) < np.where(years[rows] > np.median(years), 0.85, 0.15)).astype(int)
            return Draw(
                abstracts.counts[rows], Design(groups, 2, strata=renumbered(years[rows]) if adjust else None), 3
            )

        return draw

    def by_speaker(units: np.ndarray, clusters: np.ndarray | None, by_era: bool = False) -> Callable[[Random], Draw]:
        def draw(random: Random) -> Draw:
            middles = np.bincount(units, spoken) / np.bincount(units)
            keys = random.normal(size=len(middles)) + by_era * (middles - middles.mean()) / middles.std()
            strata = renumbered(spoken // 20) if by_era else None
            return Draw(speeches.counts, Design((keys > np.median(keys)).astype(int)[units], 2, clusters, strata))

        return draw

    yield "5 + 5 papers", plain(papers, [5, 5], 10)
    yield "6 + 6 + 6 papers", plain(papers, [6, 6, 6], 10)
    yield "60 + 60 abstracts", plain(abstracts, [60, 60])
    yield "20 + 500 abstracts", plain(abstracts, [20, 500])
    yield "500 + 500 abstracts", plain(abstracts, [500, 500], 3)
    yield "15 papers cut to a tenth + 35 whole", lengths
    yield "60 + 60, and 12 near-copies", as_text(copies)
    yield "the same, `--keep-duplicates`", as_text(copies, keep_duplicates=True)
    yield "60 + 60, 30 with a publisher's line", as_text(lines)
    yield "the same, `--keep-boilerplate`", as_text(lines, keep_boilerplate=True)
    yield "1,000 abstracts, old against new, `--adjust year`", by_year(True)
    yield "the same, without the flag", by_year(False)
    yield "13 presidents, `--cluster president`", by_speaker(president, president)
    yield "the same, without the flag", by_speaker(president, None)
    yield "early against late presidents, `--cluster president --adjust era`", by_speaker(president, president, True)
    yield "39 speeches, `--cluster speech`", by_speaker(speech, speech)
    yield "39 speeches, `--cluster president`", by_speaker(speech, president)


def trend_designs(abstracts: Corpus, speeches: Corpus) -> Iterator[tuple[str, Callable[[Random], Draw]]]:
    """A design's groups are the periods."""
    president = renumbered(np.array(speeches.metadata_column("president")))

    def shuffled(size: int, growth: float = 1, labs: int = 0, times: int = 3) -> Callable[[Random], Draw]:
        def draw(random: Random) -> Draw:
            periods = np.arange(size) % 10
            counts = thinned(abstracts.counts[sample(abstracts, size, random)], growth ** (periods / 9 - 1), random)
            return Draw(
                counts, Design(periods, 10, renumbered(random.integers(labs, size=size)) if labs else None), times
            )

        return draw

    def by_speaker(clusters: np.ndarray | None) -> Callable[[Random], Draw]:
        return lambda random: Draw(speeches.counts, Design(random.permutation(13)[president], 13, clusters), 10)

    yield "300 abstracts in 10 periods", shuffled(300, times=5)
    yield "3,000 abstracts", shuffled(3000)
    yield "3,000 abstracts that double in length", shuffled(3000, growth=2)
    yield "3,000 abstracts of 8 labs, `--cluster lab`", shuffled(3000, labs=8)
    yield "13 presidents in random order, `--cluster president`", by_speaker(president)
    yield "the same, without the flag", by_speaker(None)


def changes(counts: sparse.csr_array, design: Design) -> np.ndarray:
    """Directions x words: which are firm. The first direction is rising."""
    rates, times = sparse.csr_array(counts / np.maximum(counts.sum(1), 1)[:, None]), np.arange(design.num_groups)
    return (
        np.array(list(find_changes(counts, rates, design.group_ids, times, design.clusters).q_values.values())) < 0.05
    )


def in_use(draw: Draw) -> Draw:
    return draw._replace(counts=draw.counts[:, np.flatnonzero(np.bincount(draw.counts.indices) > 1)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs=3)
    parser.add_argument("--draws", type=int, default=200, help="without a difference; a fifth as many have one")
    parser.add_argument("--only", default="", help="a regular expression for the names of the designs to run")
    args = parser.parse_args()
    abstracts, papers, speeches = map(differentia.read, args.sources)
    abstracts = abstracts.subset(abstracts.group_ids == np.argsort(np.bincount(abstracts.group_ids))[-2])

    print("| Design | Alarms: test | any word | Planted | Power: test | words |\n|" + " --- |" * 6)
    for name, make in (each for each in comparisons(abstracts, papers, speeches) if re.search(args.only, each[0])):
        alarms, power = [], []
        for seed in range(args.draws):
            counts, design, times = in_use(make(random := np.random.default_rng(seed)))
            differ, firm = judged(counts, design, seed)
            alarms.append((differ, firm.any()))
            if seed % 5 == 0:
                counts, words = planted(counts, (times - 1) * (design.group_ids == 0), random)
                differ, firm = judged(counts, design, seed)
                power.append((differ, firm[0, words].mean()))
        print(
            "| {} | {:.1%} | {:.1%} | ×{} | {:.0%} | {:.0%} |".format(
                name, *np.mean(alarms, 0), times, *np.mean(power, 0)
            ),
            flush=True,
        )

    print("\n| Trends | Alarms: any word | Planted | Power: words |\n|" + " --- |" * 4)
    for name, make in (each for each in trend_designs(abstracts, speeches) if re.search(args.only, each[0])):
        any_word, found = [], []
        for seed in range(args.draws):
            counts, design, times = in_use(make(random := np.random.default_rng(seed)))
            any_word.append(changes(counts, design).any())
            if seed % 5 == 0:
                counts, words = planted(counts, (times - 1) * design.group_ids / (design.num_groups - 1), random)
                found.append(changes(counts, design)[0, words].mean())
        print(f"| {name} | {np.mean(any_word):.1%} | ×{times} | {np.mean(found):.0%} |", flush=True)


if __name__ == "__main__":
    main()
