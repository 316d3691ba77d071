"""What each setting of the summary methods adds (see docs/summaries.md).

summary_ablation.py papers.jsonl --reference-field abstract
summary_ablation.py abstracts.jsonl.gz --sample 100
summary_ablation.py hotels.jsonl --words 110
summary_ablation.py hallmarks.jsonl --sentences 20
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import differentia
from differentia.corpus import stream_documents
from differentia.evaluation.cases import Case, read_cases
from differentia.evaluation.scores import SummaryScorer
from differentia.results.learned import Learned
from differentia.summarize import Pick, Recipe, Task, coverage, make_task
from differentia.summarize.selection.baselines import BASELINES
from differentia.summarize.selection.by_aspect import by_aspect, has_claims

# Each setting at the value that switches it off, or else at another plausible one.
CHANGES = {
    "reference_words": 250, "lead": 0, "burstiness": 0.001, "model_share": 0, "sharpness": 1, "contrast": 0,
    "empty_groups": 0, "bigrams": 0, "bigram_contrast": 1, "stop_words": 1, "same_document": 1,
    "length_offset": 0, "stress": 1, "opening_words": 0, "findings": 1, "claim_gain": 0, "confidence": 1, "focus": 0,
    "on_subject": 1, "restated": 1,
}  # fmt: skip
COVERAGE_SETTINGS = list(CHANGES)[: list(CHANGES).index("stress")]
PLAIN = {"cluster": False, "adjust": False}  # the baseline holds no field equal either
METRICS = ("ROUGE-1", "ROUGE-2", "Contrast", "Precision")


def sampled_case(source: str, size: int, seed: int) -> Case:
    """Draw `size` documents of each group to summarize, and as many others as its references."""
    texts = defaultdict(list)
    for document in stream_documents(source):
        texts[document.group].append(document.text)
    drawn = {group: random.Random(seed).sample(own, 2 * size) for group, own in texts.items()}
    corpus = differentia.read({group: own[:size] for group, own in drawn.items()})
    return Case(source, corpus, {group: own[size:] for group, own in drawn.items()})


def variants(task: Task) -> Iterator[tuple[str, list[list[Pick]]]]:
    yield "the default", by_aspect(task)
    for name, value in CHANGES.items():
        if has_claims(task) or name in COVERAGE_SETTINGS:
            yield f"{name} = {value}", by_aspect(task, replace(Recipe(), **{name: value}))
    yield "coverage", coverage(task)
    yield "MMR", BASELINES["mmr"](task)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", help="a grouped corpus or a collection, with references or marked sentences")
    parser.add_argument("--reference-field", help="the documents' field that holds their references")
    parser.add_argument("--sample", type=int, help="summarize this many documents a group against as many others")
    parser.add_argument("--words", type=int)
    parser.add_argument("--sentences", type=int)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    args = parser.parse_args()

    cases = [] if args.sample else read_cases([args.source], reference_field=args.reference_field)
    found = defaultdict(list)
    for seed in args.seeds:
        for case in cases or [sampled_case(args.source, args.sample, seed)]:
            fit, scorer = differentia.fit(case.corpus, seed=seed, progress=False), SummaryScorer(case, 250, stem=True)
            learned = Learned(fit.posterior.distributions, aspects=fit.fit_rows(seed=seed).aspects)
            task = make_task(case.corpus, learned, words=args.words, sentences=args.sentences, seed=seed, **PLAIN)
            for name, summaries in variants(task):
                for group, picks in zip(case.corpus.groups, summaries, strict=True):
                    found[name].append(scorer.score(group, [pick.sentence for pick in picks])[0])

    metrics = [metric for metric in METRICS if metric in found["MMR"][0]]
    print("| Method | " + " | ".join(metrics) + " |\n|" + " --- |" * (len(metrics) + 1))
    for name, rows in found.items():
        print(f"| {name} |", *(f"{np.mean([row[metric] for row in rows]):.4f} |" for metric in metrics))


if __name__ == "__main__":
    main()
