"""How well `find_groups` recovers withheld labels, beside k-means on 100 LSA dimensions.

python benchmarks/found_groups.py labelled.jsonl [more files]
"""

import sys

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

import differentia
from differentia.inference.groups import group_probabilities
from differentia.models import get_story

SEEDS = range(3)


def k_means(corpus, seed):
    steps = TfidfTransformer(sublinear_tf=True), TruncatedSVD(100, random_state=seed), Normalizer()
    return make_pipeline(*steps, KMeans(len(corpus.groups), n_init=10, random_state=seed)).fit_predict(corpus.counts)


def clusters(corpus, seed):
    return group_probabilities(get_story("clusters"), corpus, len(corpus.groups), seed).argmax(1)


def main(paths):
    print("| collection | documents | groups | `clusters` | k-means | a quarter filled in: right, mean probability |")
    print("| --- | --: | --: | --: | --: | --: |")
    for path in paths:
        corpus = differentia.read(path)
        truth = corpus.group_ids
        scores = [
            np.mean([normalized_mutual_info_score(truth, method(corpus, seed)) for seed in SEEDS])
            for method in (clusters, k_means)
        ]
        hidden = np.random.default_rng(0).random(len(truth)) < 0.25
        partial = corpus.regrouped(corpus.groups, np.where(hidden, -1, truth))
        posterior = group_probabilities(get_story("clusters"), partial, None, 0)[hidden]
        filled = f"{np.mean(posterior.argmax(1) == truth[hidden]):.2f}, {posterior.max(1).mean():.2f}"
        print(f"| {path} | {len(truth):,} | {len(corpus.groups)} | {scores[0]:.2f} | {scores[1]:.2f} | {filled} |")


if __name__ == "__main__":
    main(sys.argv[1:])
