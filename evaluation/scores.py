"""Every score of one comparison's summaries that needs no held-out documents."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..corpus.text import split_sentences
from ..summarize.selection.baselines.vectors import inverse_frequencies
from ..summarize.statistics import unit_vectors
from .cases import Case
from .rouge import MEASURES, Rouge
from .summary_metrics import marked_precision, redundancy


class SummaryScorer:
    """A group without references gets no ROUGE, and one without marked sentences no precision."""

    def __init__(self, case: Case, rouge_words: int, stem: bool) -> None:
        self.case = case
        counts, language = case.corpus.sentence_counts(), case.corpus.analyzer.language
        self._vectors = unit_vectors(counts, inverse_frequencies(counts))
        self._rouges = {
            group: Rouge([_sentences(text, language) for text in texts], limit=rouge_words, stem=stem)
            for group, texts in case.references.items()
        }
        self._scores = cache(self._score)  # a baseline's summary is the same under every seed

    def score(self, group: str, summary: Sequence[int]) -> tuple[dict[str, float], dict[str, np.ndarray]]:
        """Return the scores by name, and for each ROUGE measure the references' parts in it."""
        return self._scores(group, *summary)

    def _score(self, group: str, *summary: int) -> tuple[dict[str, float], dict[str, np.ndarray]]:
        corpus, rows = self.case.corpus, np.array(summary, int)
        texts = [corpus.sentence_text(sentence) for sentence in summary]
        scores, by_reference = {}, {}
        if group in self._rouges:
            by_reference = {measure: self._rouges[group].score(texts, measure).f_by_reference for measure in MEASURES}
            scores = {measure: float(parts.mean()) for measure, parts in by_reference.items()}
            if others := [rouge.score(texts, "ROUGE-1").f for name, rouge in self._rouges.items() if name != group]:
                scores["Contrast"] = scores["ROUGE-1"] - float(np.mean(others))
        if group in self.case.marked:
            scores["Precision"] = marked_precision(texts, self.case.marked[group])
        scores["Redundancy"] = redundancy(self._vectors[rows])
        scores["Documents"] = len(np.unique(corpus.sentences.document[rows]))
        scores["Words"] = int(corpus.sentences.length[rows].sum())
        return scores, by_reference


def _sentences(text: str, language: str) -> list[str]:
    return [text[start:end] for start, end in split_sentences(text, language)]
