"""Fit the story `kinds`, and read from it each document's concepts with their rows."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from ..corpus.concepts.index import ConceptIndex, index_concepts
from ..corpus.concepts.keyed_text import KeyedText
from ..corpus.concepts.pairs import Pairs, find_pairs
from ..corpus.concepts.parts import map_parts
from ..corpus.corpus import Corpus
from ..corpus.research import is_research
from ..models import RESEARCH, Aspects, Story, StoryError
from ..models.core.mentions import Mentions
from ..models.core.row_sets import RESEARCH_ROWS, ROW_SETS, RowSet, custom_rows, is_pattern
from ..results.aspects import SentenceAspects
from ..results.concepts import ConceptKinds, join_kinds
from .enumerated import fit_enumerated
from .options import FitOptions

_HOPELESS = -2.0  # a concept is left out of the fit if its cues never give any row these log odds against none
_ATTESTED = 0.1  # of the documents that mention a concept must match one of a row's defining cues
_SAMPLED_DOCUMENTS, _OPENING_CHARACTERS = 100, 3000


def find_kinds(
    story: Story, corpus: Corpus, aspects: Aspects, sentence_aspects: SentenceAspects | None, options: FitOptions
) -> tuple[ConceptKinds | None, list[str]]:
    """Return each document's concepts with their rows, and notices. None where the rows are no kinds of things."""
    rows = choose_rows(aspects, corpus, story.defaults.get("rows"))
    if rows is None or not len(corpus.sentences):
        return None, []
    if corpus.analyzer.language != "en":
        return None, ["The table's cells list words: concepts are found only in English."]
    marks = _sentence_marks(corpus, rows, sentence_aspects)
    parts = [part for part in map_parts(corpus, partial(_fit_part, story, rows, marks, options.seed)) if part]
    return (join_kinds(parts) if parts else None), []


def _fit_part(
    story: Story, rows: RowSet, marks: Mapping[str, np.ndarray], seed: int, text: KeyedText
) -> tuple[ConceptKinds, list[int]] | None:
    """The entries of some documents, numbered as in the whole corpus, and their concepts' keys."""
    index = index_concepts(text, rows.terms)
    if not len(index.concept):
        return None
    marks = {name: has[text.sentences] for name, has in marks.items()}
    pairs = find_pairs(text.corpus, index, rows.cues, marks, rows.term_marks)
    kinds, concepts = _entries(rows, index, pairs, _posterior(story, rows, pairs, seed))
    document, sentence = text.documents[kinds.document], text.sentences[kinds.mention_sentence]
    kinds = replace(kinds, document=document.astype(np.int32), mention_sentence=sentence.astype(np.int32))
    return (kinds, index.keys[concepts].tolist()) if len(concepts) else None


def choose_rows(aspects: Aspects, corpus: Corpus, own: RowSet | None = None) -> RowSet | None:
    """Return the rows that `aspects` names.

    "auto" takes a story's `own` rows. Else, for English research, it takes those whose signs half the documents show.
    A user's rows list concepts in research, or if a cue is a pattern. In reviews or news, words tell more.
    """
    if isinstance(aspects, Mapping):
        has_patterns = any(is_pattern(cue) for cues in aspects.values() for cue in np.atleast_1d(cues).tolist())
        return custom_rows(aspects) if has_patterns or is_research(corpus) else None
    if aspects != "auto":
        return ROW_SETS.get(aspects) if isinstance(aspects, str) else None
    if own is not None or corpus.analyzer.language != "en" or not is_research(corpus):
        return own
    sample = np.unique(np.linspace(0, len(corpus.documents) - 1, _SAMPLED_DOCUMENTS).astype(int)).tolist()
    openings = [corpus.documents.text(row)[:_OPENING_CHARACTERS].lower() for row in sample]
    for rows in ROW_SETS.values():
        showing = sum(all(re.search(sign, opening) for sign in rows.signs) for opening in openings)
        if rows.signs and 2 * showing >= len(openings):
            return rows
    return RESEARCH_ROWS


def _sentence_marks(corpus: Corpus, rows: RowSet, aspects: SentenceAspects | None) -> dict[str, np.ndarray]:
    """The sentences of each aspect. "row0" stands for the aspect that is named as the first row, and so on."""
    nowhere = np.zeros(len(corpus.sentences), bool)
    marks = dict.fromkeys((role.name for role in RESEARCH), nowhere)
    if aspects is not None:
        likeliest = aspects.probabilities.argmax(1)
        marks |= {name: likeliest == number for number, name in enumerate(aspects.names)}
    return marks | {f"row{number}": marks.get(kind.name, nowhere) for number, kind in enumerate(rows.kinds)}


def _posterior(story: Story, rows: RowSet, pairs: Pairs, seed: int) -> np.ndarray:
    """Pairs x kinds. It is 0 throughout for the pairs that are left out of the fit."""
    data, fitted = _story_data(rows, pairs)
    posterior = np.zeros((len(pairs.concept), len(rows.shares)), np.float32)
    if len(fitted):
        found = fit_enumerated(story, data, "kind", seed)
        if found.shape != data.is_possible.shape:
            raise StoryError(f"in the story '{story.name}', each pair's 'kind' must be 0 for none, or a row's number")
        posterior[fitted] = found
    return posterior


def _story_data(rows: RowSet, pairs: Pairs) -> tuple[Mentions, np.ndarray]:
    """The story's data, and the pairs that they hold. Most phrases have no chance of a row, and are left out."""
    frequencies = (pairs.cues.sum(0) + 0.2) / (len(pairs.concept) + 200)  # in little text, a cue is presumed rare
    # At these log odds, the kinds together give each cue about its frequency.
    background = np.log(frequencies / (1 - frequencies) / (rows.shares @ np.exp(rows.weights)))
    is_required, is_attested = ((pairs.cues @ cues.T > 0) | ~cues.any(1) for cues in rows.requirements)
    is_possible = is_required & (_share_of_documents(pairs, is_attested) >= _ATTESTED)
    logits = (background + rows.weights).astype(np.float32)
    scores = pairs.cues @ logits.T - np.logaddexp(0, logits).sum(1) + np.log(rows.shares)
    has_chance = ((scores - scores[:, :1] > _HOPELESS) & is_possible)[:, 1:].any(1)
    fitted = np.flatnonzero(_share_of_documents(pairs, has_chance[:, None]))
    fitted = np.repeat(fitted, 2) if len(fitted) == 1 else fitted  # Pyro gives no marginals in a plate of one
    families, family = np.unique(pairs.family[fitted], return_inverse=True)
    tensor = partial(torch.as_tensor, dtype=torch.float32, device="cpu")
    return Mentions(
        concept=torch.from_numpy(family),
        num_concepts=len(families),
        document=torch.from_numpy(pairs.document[fitted]),
        cues=tensor(pairs.cues[fitted].toarray(order="C")),
        is_possible=torch.from_numpy(is_possible[fitted]),
        background=tensor(background),
        cue_weights=tensor(rows.weights),
        shares=tensor(rows.shares),
    ), fitted


def _share_of_documents(pairs: Pairs, flags: np.ndarray) -> np.ndarray:
    """The share of the pairs of the same concept that have each flag. Both are pairs x flags."""
    totals = np.stack([np.bincount(pairs.family, column) for column in flags.T], 1)
    return (totals / np.bincount(pairs.family).clip(1)[:, None]).astype(np.float32)[pairs.family]


def _is_redundant(pairs: Pairs, kind: np.ndarray, is_weak: np.ndarray) -> np.ndarray:
    """Weak pairs whose row has another with the same last word, as "women" has "postmenopausal women"."""
    keys = (pairs.document * (kind.max() + 1) + kind) * (pairs.head.max() + 1) + pairs.head
    _, alike = np.unique(keys, return_inverse=True)
    return is_weak & (np.bincount(alike, (kind > 0) & ~is_weak)[alike] > 0)


def _entries(rows: RowSet, index: ConceptIndex, pairs: Pairs, posterior: np.ndarray) -> tuple[ConceptKinds, np.ndarray]:
    """The entries, and the index's number for each of their concepts."""
    stream, line = index.tagged.stream, index.line
    kind, in_text = posterior.argmax(1), stream.sentence[line] >= 0
    is_entry = (kind > 0) & ~_is_redundant(pairs, kind, pairs.is_bare | (np.bincount(pairs.of_mention, in_text) == 0))
    evidence = (rows.weights - rows.weights[0]).T
    salience = (pairs.cues @ evidence)[np.arange(len(kind)), kind] + 0.1 * np.log(pairs.mentions)  # breaks ties
    chosen = np.flatnonzero(is_entry)

    mentions = np.flatnonzero(is_entry[pairs.of_mention] & in_text)
    pair = pairs.of_mention[mentions]
    support = (pairs.matches @ evidence)[mentions, kind[pair]]
    mentions = mentions[np.lexsort((-support, stream.is_title[line[mentions]], pairs.is_cited[mentions], pair))]
    starts, ends = (offsets - stream.line_start[line[mentions]] for offsets in index.spans(mentions))
    concepts, concept = np.unique(pairs.concept[chosen], return_inverse=True)
    names, forms = index.describe(concepts)
    return ConceptKinds(
        row_set=rows.name,
        rows=[each.name for each in rows.kinds],
        names=names,
        forms=forms,
        document=pairs.document[chosen],
        concept=concept.astype(np.int32),
        row=(kind[chosen] - 1).astype(np.int32),
        probability=posterior[chosen, kind[chosen]],
        salience=salience[chosen].astype(np.float32),
        mention_entry=chosen.searchsorted(pairs.of_mention[mentions]).astype(np.int32),
        mention_sentence=stream.sentence[line[mentions]],
        mention_start=starts.astype(np.int32),
        mention_end=ends.astype(np.int32),
    ), concepts
