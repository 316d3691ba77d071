"""Does the redundancy control by content units improve comparative summaries?

python benchmarks/unit_redundancy.py papers.jsonl --reference-field abstract --words 250
"""

import argparse

import numpy as np

from differentia import fit
from differentia._units.find import shared_facts
from differentia.evaluation.cases import read_cases
from differentia.evaluation.scores import SummaryScorer
from differentia.evaluation.significance import paired_difference
from differentia.summarize import select

MEASURES = ("ROUGE-1", "ROUGE-2", "Contrast", "Redundancy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="anything that `differentia evaluate` takes")
    parser.add_argument("--reference-field")
    parser.add_argument("--words", type=int, default=250)
    args = parser.parse_args()

    plain, controlled = [], []
    for case in read_cases([args.source], reference_field=args.reference_field):
        distributions = fit(case.corpus, seed=0).posterior.distributions
        scorer = SummaryScorer(case, max(250, args.words), stem=True)
        for scores, facts in ((plain, None), (controlled, shared_facts)):
            summaries = select(case.corpus, distributions, words=args.words, facts=facts)
            for group, picks in zip(case.corpus.groups, summaries, strict=True):
                scores.append(scorer.score(group, [pick.sentence for pick in picks])[0])

    print(f"{len(plain)} summaries\n")
    print("| Measure | Without | With units | Change (95% interval) |\n| --- | --: | --: | --: |")
    for measure in filter(plain[0].__contains__, MEASURES):
        before, after = ([own[measure] for own in scores] for scores in (plain, controlled))
        change = paired_difference(after, before)
        print(
            f"| {measure} | {np.mean(before):.3f} | {np.mean(after):.3f} "
            f"| {change.mean:+.3f} ({change.low:+.3f} to {change.high:+.3f}) |"
        )


if __name__ == "__main__":
    main()
