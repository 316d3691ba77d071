"""The story's posterior against the documents' counts, on corpora with planted differences (see docs/posteriors.md).

A twentieth of each group's words are 2.7 or 4.5 times as frequent in it. Documents also mix six topics, and each has
log-normal bursts, which no bundled story assumes. With a confounder, four documents in five have their group's usual
venue, and venues have words of their own.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.special import softmax
from sklearn.metrics import average_precision_score

import differentia
from differentia.summarize import word_statistics

WORDS, TOPICS, LENGTH = 600, 6, 150
FACET = str(Path(__file__).parents[1] / "docs" / "edits" / "facet.py")
DESIGNS = {  # groups, documents in each, whether venues confound them
    "2 groups of 100": (2, 100, False),
    "2 groups of 6": (2, 6, False),
    "12 groups of 10": (12, 10, False),
    "2 groups of 100, confounded": (2, 100, True),
}


def planted(groups: int, size: int, confounded: bool, seed: int) -> tuple[differentia.Corpus, np.ndarray, np.ndarray]:
    """Return a corpus, the first group's true log rate ratios with venues held equal, and which words are its own."""
    random, ids = np.random.default_rng(seed), np.repeat(np.arange(groups), size)
    own, of_venue = (random.choice([0, 1, 1.5], (n, WORDS), p=[0.95, 0.025, 0.025]) for n in (groups, 2))
    base = -np.log(np.arange(WORDS) + 20)
    topics = softmax(base + random.normal(0, 1, (TOPICS, WORDS)), 1)
    venues = np.where(random.random(len(ids)) < 0.8, ids, 1 - ids) if confounded else np.zeros_like(ids)
    shared = random.dirichlet(np.full(TOPICS, 0.3), len(ids)) @ topics
    rates = softmax(np.log(shared) + own[ids] + of_venue[venues] + random.normal(0, 0.7, shared.shape), 1)
    corpus = differentia.Corpus.from_counts(random.multinomial(LENGTH, rates), ids, metadata={"venue": venues})
    truth = softmax(np.log(topics.mean(0)) + own[:, None] + of_venue[np.unique(venues)], -1).mean(1)
    return corpus, np.log(truth[0] / truth[1:].mean(0)), own[0] > own[1:].mean(0)


def measures(
    estimate: np.ndarray, low: np.ndarray, high: np.ndarray, marked: np.ndarray, truth: np.ndarray, own: np.ndarray
) -> list[float]:
    return [
        np.sqrt(np.mean((estimate - truth) ** 2)),
        np.mean((low < truth) & (truth < high)),
        average_precision_score(own, estimate / (high - low)),
        marked[own].mean(),
        (marked & ~own).sum(),
    ]


def one_corpus(groups: int, size: int, confounded: bool, seed: int) -> dict[str, list[float]]:
    corpus, truth, own = planted(groups, size, confounded, seed)
    kept, found = np.flatnonzero(corpus.counts.sum(axis=0) >= 5), {}
    for name, adjust in {"counts": None, **({"counts, adjusted": "venue"} if confounded else {})}.items():
        words = word_statistics(corpus, "0", adjust=adjust or False)
        score, low, high, q = np.array([(w.score, w.low, w.high, w.q_value) for w in words])[kept].T
        found[name] = measures(score, low, high, (q < 0.05) & (score > 0), truth[kept], own[kept])
    for name, story in {"contrast": "contrast", **({"facet.py": FACET} if confounded else {})}.items():
        fit = differentia.fit(
            corpus, story, seed=seed, progress=False, **({"field": "venue"} if story == FACET else {})
        )
        beliefs = fit.posterior.distributions.credible(kept[:, None], 0)
        low, high, probability = np.array([(b.low, b.high, b.probability) for b in beliefs]).T
        found[name] = measures((low + high) / 2, low, high, (probability > 0.975) & (low > 0), truth[kept], own[kept])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    print("| corpus | by | error | coverage | average precision | found | false |\n|" + " --- |" * 2 + " --: |" * 5)
    for design, settings in DESIGNS.items():
        runs = [one_corpus(*settings, seed) for seed in range(repeats)]
        for name in runs[0]:
            error, coverage, precision, power, false = np.mean([run[name] for run in runs], 0)
            print(f"| {design} | {name} | {error:.2f} | {coverage:.0%} | {precision:.2f} | {power:.0%} | {false:.1f} |")


if __name__ == "__main__":
    main()
