"""Coverage of the word intervals on simulated corpora (see docs/uncertainty.md)."""

import argparse

import numpy as np
from scipy import sparse

import differentia
from differentia.summarize import word_statistics

WORDS = 1000
BANDS = {"words 1-50": slice(50), "51-300": slice(50, 300), "301-1,000": slice(300, None)}
BURSTS = {
    "Dirichlet": lambda rates, random: random.gamma(100 * rates),
    "log-normal": lambda rates, random: rates * random.lognormal(0, 1.2, rates.shape),
}
DESIGNS = [((3, 3), 500), ((10, 10), 300), ((40, 40), 300), ((20, 40, 60), 2000), ((300, 300), 80)]


def covered(burst: str, sizes: tuple[int, ...], length: int, seed: int) -> np.ndarray:
    """For each word, whether its interval holds the truth: ours, and one that takes tokens as independent."""
    random = np.random.default_rng(seed)
    truth = random.lognormal(0, 0.5, (len(sizes), WORDS)) / (np.arange(WORDS) + 10)
    truth /= truth.sum(1, keepdims=True)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    own = BURSTS[burst](truth[groups], random)
    lengths = 1 + (length * random.lognormal(0, 0.5, len(groups))).astype(int)
    counts = random.multinomial(lengths, own / own.sum(1, keepdims=True))
    corpus = differentia.Corpus.from_counts(sparse.csr_array(counts), groups=map(str, groups))
    score, low, high = np.array([(word.score, word.low, word.high) for word in word_statistics(corpus, "0")]).T
    true = np.log(truth[0] / np.average(truth[1:], axis=0, weights=np.bincount(groups, lengths)[1:]))
    error = np.sqrt(1 / (counts[groups == 0].sum(0) + 0.5) + 1 / (counts[groups > 0].sum(0) + 0.5))
    return np.stack([(low < true) & (true < high), abs(score - true) < 1.645 * error])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=20)
    args = parser.parse_args()
    print("| Bursts | Documents | Length | " + " | ".join(BANDS) + " | by tokens, 1-50 |\n|" + " --- |" * 7)
    for burst in BURSTS:
        for sizes, length in DESIGNS:
            ours, by_tokens = np.mean([covered(burst, sizes, length, seed) for seed in range(args.repeats)], axis=0)
            shares = [*(ours[band].mean() for band in BANDS.values()), by_tokens[:50].mean()]
            cells = [burst, " + ".join(map(str, sizes)), f"{length:,}", *(f"{share:.0%}" for share in shares)]
            print("| " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
