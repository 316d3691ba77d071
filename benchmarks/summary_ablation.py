"""What each part of the method `coverage` adds, beside MMR (see docs/summaries.md).

summary_ablation.py papers.jsonl --reference-field abstract
summary_ablation.py abstracts.jsonl.gz --sample 100
summary_ablation.py hotels.jsonl --words 110
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import differentia
from differentia.corpus import Corpus, stream_documents
from differentia.evaluation.cases import Case, read_cases
from differentia.evaluation.rouge import Rouge
from differentia.evaluation.significance import paired_difference
from differentia.results.distributions import Distributions
from differentia.summarize import Pick, Recipe, coverage, make_task
from differentia.summarize.selection.baselines import BASELINES
from differentia.summarize.selection.standalone import DANGLING, standalone

DEFAULT, RAW = "coverage", "raw counts in place of the model"
WITHOUT = {
    "no contrast": Recipe(contrast=0),
    "no word pairs": Recipe(pairs=0),
    "no position": Recipe(position=False),
    "no standalone check": Recipe(standalone=False),
    "no preference for new documents": Recipe(same_document=1),
    "no exchanges": Recipe(exchanges=0),
}
COLUMNS = ("ROUGE-1", "ROUGE-2", "Contrast", "Dangling", "Documents")


def sampled_case(source: str, size: int, seed: int) -> Case:
    """`size` documents of each group to summarize, and as many others as its references."""
    texts = defaultdict(list)
    for document in stream_documents(source):
        texts[document.group].append(document.text)
    drawn = {group: random.Random(seed).sample(own, 2 * size) for group, own in texts.items()}
    corpus = differentia.read({group: own[:size] for group, own in drawn.items()})
    return Case(source, corpus, {group: own[size:] for group, own in drawn.items()})


def raw_counts(corpus: Corpus) -> Distributions:
    """Each group's word frequencies, smoothed by the stories' word prior, and no topics."""
    words = np.stack([corpus.counts[corpus.group_ids == group].sum(0) for group in range(len(corpus.groups))]) + 0.1
    words /= words.sum(1, keepdims=True)
    return Distributions(words, words.mean(0), words[:0], np.zeros(len(corpus.group_ids)), words[:, :0])


def variants(corpus: Corpus, words: int, seed: int) -> Iterator[tuple[str, list[list[Pick]]]]:
    task = make_task(corpus, differentia.fit(corpus, seed=seed).posterior.distributions, words=words, seed=seed)
    yield DEFAULT, coverage(task)
    yield RAW, coverage(replace(task, distributions=raw_counts(corpus)))
    yield "no model step", coverage(replace(task, distributions=None))
    for name, recipe in WITHOUT.items():
        yield name, coverage(task, recipe)
    yield "MMR", BASELINES["mmr"](task)


def scores(corpus: Corpus, references: list[Rouge], group: int, picks: list[Pick]) -> tuple[float, ...]:
    rows = [pick.sentence for pick in picks]
    texts = [corpus.sentence_text(row) for row in rows]
    unigrams = [rouge.score(texts, "ROUGE-1").f for rouge in references]
    return (
        unigrams[group],
        references[group].score(texts, "ROUGE-2").f,
        unigrams[group] - float(np.delete(unigrams, group).mean()),
        float(np.mean([standalone(text) <= DANGLING for text in texts])),
        len(set(corpus.sentences.document[rows])),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", help="a grouped corpus, or a collection of comparisons with references")
    parser.add_argument("--reference-field", help="the documents' field that holds their references")
    parser.add_argument("--sample", type=int, help="summarize this many documents a group against as many others")
    parser.add_argument("--words", type=int, default=250)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    args = parser.parse_args()

    cases = [] if args.sample else read_cases([args.source], reference_field=args.reference_field)
    found = defaultdict(list)
    for seed in args.seeds:
        for case in cases or [sampled_case(args.source, args.sample, seed)]:
            if len(case.references) < len(case.corpus.groups):
                parser.error("every group needs references: give --reference-field or --sample")
            references = [Rouge(case.references[group], limit=250) for group in case.corpus.groups]
            for name, summaries in variants(case.corpus, args.words, seed):
                found[name] += [scores(case.corpus, references, *summary) for summary in enumerate(summaries)]

    print("| Method | " + " | ".join(COLUMNS) + " |\n|" + " --- |" * (len(COLUMNS) + 1))
    for name, rows in found.items():
        one, two, contrast, dangling, documents = np.mean(rows, axis=0)
        print(f"| {name} | {one:.3f} | {two:.4f} | {contrast:.4f} | {dangling:.0%} | {documents:.1f} |")
    by_seed = {name: np.reshape(rows, (len(args.seeds), -1, len(COLUMNS)))[..., :3] for name, rows in found.items()}
    for seed, ours, theirs in zip(args.seeds, by_seed[DEFAULT], by_seed["MMR"], strict=True):
        print(f"seed {seed}, ratios to MMR:", *(f"{ratio:.2f}" for ratio in ours.mean(0) / theirs.mean(0)))
    for column, ours, theirs in zip(COLUMNS, by_seed[DEFAULT].mean(0).T, by_seed[RAW].mean(0).T, strict=False):
        gain = paired_difference(ours, theirs)
        print(f"{column}, coverage less raw counts: {gain.mean:+.4f} ({gain.pairs} groups, p = {gain.p_value:.3f})")


if __name__ == "__main__":
    main()
