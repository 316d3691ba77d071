"""What the story `aspects` adds to its cue words, against people's marks (see docs/stories/aspects.md).

aspect_ablation.py contributions.jsonl aclsum.jsonl hallmarks.jsonl

Each line has `group`, `text` and `marked`: a list of {"text": ..., "facet": "problem", "method", "results" or other}.
"""

import argparse
import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

import differentia
from differentia.corpus import Corpus
from differentia.evaluation.summary_metrics import letters
from differentia.inference import FitOptions
from differentia.inference.aspects import find_aspects
from differentia.inference.data import Batcher
from differentia.inference.likelihoods.chain import expect
from differentia.models import AspectChain, aspect_chances, choose_roles, get_story
from differentia.models.core.sentences import SECTIONS, TENTHS
from differentia.results.aspects import SentenceAspects
from differentia.results.learned import Learned
from differentia.summarize import compare_groups

KINDS = ("problem", "method", "results")


def unfitted(corpus: Corpus, rows: int, repeats: float) -> np.ndarray:
    """Return each sentence's posterior under the priors' means, with only the first `rows` of the log odds by place."""
    data = Batcher(corpus, torch.device("cpu")).batch()
    lexicon = data.sentences.lexicon
    roles = choose_roles("research", lexicon)
    words = (data.frequencies.log() + data.tensor(roles.word_cues)).softmax(-1)
    style = data.tensor(np.log(lexicon.function_frequencies) + roles.function_cues).softmax(-1)
    chances = aspect_chances(data.tensor(roles.order * (np.arange(len(roles.order)) < rows)[:, None]))
    chain = AspectChain(data.sentences, roles, chances, words, function_words=style, repeats=repeats)
    return expect(chain).chances.float().numpy()


def variants(corpus: Corpus) -> Iterator[tuple[str, SentenceAspects]]:
    fitted, _ = find_aspects(get_story("aspects"), corpus, "research", FitOptions())
    assert fitted is not None
    yield "the fitted story", fitted
    yield "the story before fitting", replace(fitted, probabilities=unfitted(corpus, 10**6, 0.5))
    yield "cue words, position and headings", replace(fitted, probabilities=unfitted(corpus, TENTHS + len(SECTIONS), 0))
    yield "cue words and position", replace(fitted, probabilities=unfitted(corpus, TENTHS, 0))


def facets(corpus: Corpus, records: list[dict]) -> np.ndarray:
    """For each sentence its mark's facet, "any" for a mark without one, or ""."""
    marks = defaultdict(list)
    for record in records:
        marks[record["group"]] += [(letters(mark["text"]), mark.get("facet") or "any") for mark in record["marked"]]

    def facet(row: int) -> str:
        own, group = letters(corpus.sentence_text(row)), corpus.group_ids[corpus.sentences.document[row]]
        found = (kind for key, kind in marks[corpus.groups[group]] if key in own or (len(own) > 30 and own in key))
        return next(found, "")

    return np.array([facet(row) for row in range(len(corpus.sentences))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="+")
    for source in parser.parse_args().sources:
        with (gzip.open if source.endswith(".gz") else open)(source, "rt", encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines]
        corpus = differentia.read([{"group": record["group"], "text": record["text"]} for record in records])
        marked, distributions = facets(corpus, records), differentia.fit(corpus).posterior.distributions
        print(f"\n{source}\n\n| Aspects from | Sentences | Quotes | Summary |\n| --- | --: | --: | --: |")
        for name, aspects in variants(corpus):
            result = compare_groups(corpus, Learned(distributions, aspects=aspects), sentences=20)
            summary = np.mean([marked[s.index] != "" for group in result.groups for s in group.sentences])
            if not set(KINDS) <= set(marked):
                print(f"| {name} | | | {summary:.2f} |")
                continue
            found = np.array([*(aspects.rows[own[0]] for own in aspects.members), ""])[aspects.sentence_rows]
            accuracy = np.mean([np.mean(found[marked == kind] == kind) for kind in KINDS])
            cells = [(row.name, cell) for row in result.aspects if row.name in KINDS for cell in row.cells]
            quotes = np.mean([marked[s.index] == kind for kind, cell in cells for s in cell.sentences])
            print(f"| {name} | {accuracy:.2f} | {quotes:.2f} | {summary:.2f} |")


if __name__ == "__main__":
    main()
