"""Fit the story `kinds`, and read from it each document's concepts with their rows."""

import re
from collections.abc import Mapping
from functools import partial

import numpy as np
import pyro
import torch
from pyro.infer import TraceEnum_ELBO
from scipy import sparse

from ..corpus.concepts.index import ConceptIndex, index_concepts
from ..corpus.concepts.pairs import Pairs, find_pairs
from ..corpus.corpus import Corpus
from ..corpus.research import is_research
from ..models import RESEARCH, Aspects, Story
from ..models.core.mentions import Mentions
from ..models.core.row_sets import RESEARCH_ROWS, ROW_SETS, RowSet, custom_rows
from ..models.core.story import arguments_of
from ..results.aspects import SentenceAspects
from ..results.concepts import ConceptKinds
from .options import FitOptions
from .runtime import isolated

STEPS = 12
DISCOUNT = 0.5  # n mentions in one document weigh as much as n ** (1 - DISCOUNT) independent ones
_SAMPLED_DOCUMENTS, _OPENING_CHARACTERS = 100, 3000


def find_kinds(
    story: Story, corpus: Corpus, aspects: Aspects, sentence_aspects: SentenceAspects | None, options: FitOptions
) -> tuple[ConceptKinds | None, list[str]]:
    """Each document's concepts with their rows, or None where the rows are not kinds of things; and notices."""
    rows = choose_rows(aspects, corpus)
    if rows is None or not len(corpus.sentences):
        return None, []
    index, pairs, weights = read_mentions(corpus, rows, sentence_aspects)
    if not len(pairs.concept):
        return None, []
    probabilities = fit_kinds(story, _as_tensors(rows, pairs, weights), options)
    return _entries(rows, index, pairs, weights, probabilities), []


def choose_rows(aspects: Aspects, corpus: Corpus) -> RowSet | None:
    """The rows that `aspects` names. "auto" takes those whose signs half the documents show, or else research."""
    if isinstance(aspects, Mapping):
        return custom_rows(aspects)
    if aspects != "auto":
        return ROW_SETS.get(aspects) if isinstance(aspects, str) else None
    if corpus.analyzer.language != "en" or not is_research(corpus):
        return None
    sample = np.unique(np.linspace(0, len(corpus.documents) - 1, _SAMPLED_DOCUMENTS).astype(int)).tolist()
    openings = [corpus.documents.text(row)[:_OPENING_CHARACTERS].lower() for row in sample]
    for rows in ROW_SETS.values():
        if rows.signs and 2 * sum(bool(re.match(rows.signs, opening)) for opening in openings) >= len(openings):
            return rows
    return RESEARCH_ROWS


def read_mentions(
    corpus: Corpus, rows: RowSet, sentence_aspects: SentenceAspects | None
) -> tuple[ConceptIndex, Pairs, np.ndarray]:
    """The corpus's concepts, their matches with the rows' cues, and the cues' weights as kinds x cues."""
    terms = {
        kind.name: [[f.strip() for f in " ".join(t.split()).split("=")] for t in kind.terms.split(",") if t]
        for kind in rows.kinds
    }
    index = index_concepts(corpus, {name: forms for own in terms.values() for name, *forms in own})
    beliefs = [
        {
            " ".join(re.sub(r"\|\s+", "|", cue).split()): weight
            for weight, cues in own.items()
            for cue in cues.split(",")
            if cue
        }
        for own in (rows.noise, *(kind.cues for kind in rows.kinds))
    ]
    cues = [*dict.fromkeys(cue for own in beliefs for cue in own)]
    nowhere = np.zeros(len(corpus.sentences), bool)
    marks = dict.fromkeys([*(role.name for role in RESEARCH), *(f"row{n}" for n in range(len(rows.kinds)))], nowhere)
    if sentence_aspects is not None:
        likeliest = sentence_aspects.probabilities.argmax(1)
        marks |= {name: likeliest == number for number, name in enumerate(sentence_aspects.names)}
        marks |= {f"row{n}": marks.get(kind.name, nowhere) for n, kind in enumerate(rows.kinds)}
    term_marks = {f"{row}_term": [name for name, *_ in own] for row, own in terms.items()}
    pairs = find_pairs(corpus, index, cues, marks, term_marks)
    return index, pairs, np.array([[own.get(cue, 0) for cue in cues] for own in beliefs], np.float32)


def _as_tensors(rows: RowSet, pairs: Pairs, weights: np.ndarray) -> Mentions:
    size = len(pairs.of_mention)
    discount = (pairs.mentions**-DISCOUNT).astype(np.float32)
    gather = sparse.csr_array((discount[pairs.of_mention], (pairs.of_mention, np.arange(size))))
    counts, exposure = (gather @ pairs.matches).toarray(), discount * pairs.mentions.astype(np.float32)
    shares = [kind.share for kind in rows.kinds]
    return Mentions(
        concept=torch.from_numpy(pairs.concept),
        num_concepts=int(pairs.concept.max()) + 1,
        counts=torch.from_numpy(counts),
        exposure=torch.from_numpy(exposure),
        is_only_cited=torch.from_numpy(pairs.is_only_cited),
        cue_rates=torch.from_numpy((counts.sum(0) + 0.1) / exposure.sum()),
        cue_weights=torch.from_numpy(weights),
        shares=torch.tensor([1 - sum(shares), *shares]),
        needs_use=torch.tensor([False, *(kind.needs_use for kind in rows.kinds)]),
    )


def fit_kinds(story: Story, data: Mentions, options: FitOptions) -> np.ndarray:
    """The posterior over each pair's kind, as pairs x kinds. Kinds are summed out; the rest gets Rprop steps."""
    model, guide = (partial(f, data, **arguments_of(f, story.defaults)) for f in (story.model, story.guide))
    elbo = TraceEnum_ELBO(max_plate_nesting=1)
    with isolated(options.seed), pyro.get_param_store().scope():
        guide()
        free = [value for _, value in pyro.get_param_store().named_parameters()]
        sizes, signs = [torch.full_like(each, 0.3) for each in free], [torch.zeros_like(each) for each in free]
        for _ in range(STEPS):
            gradients = torch.autograd.grad(elbo.differentiable_loss(model, guide), free)
            for value, gradient, size, sign in zip(free, gradients, sizes, signs, strict=True):
                size *= torch.where(gradient * sign < 0, 0.5, 1.2)
                value.data -= size * sign.copy_(gradient.sign())
        with torch.no_grad():
            return elbo.compute_marginals(model, guide)["kind"].probs.numpy()


def _entries(
    rows: RowSet, index: ConceptIndex, pairs: Pairs, weights: np.ndarray, posterior: np.ndarray
) -> ConceptKinds:
    stream, line = index.tagged.stream, index.line
    kind, in_text = posterior.argmax(1), stream.sentence[line] >= 0
    is_entry = (kind > 0) & (np.bincount(pairs.of_mention, in_text) > 0)
    chosen = np.flatnonzero(is_entry)
    support = (pairs.matches @ (weights - weights[0]).T)[np.arange(len(line)), kind[pairs.of_mention]]
    salience = np.bincount(pairs.of_mention, support) * pairs.mentions**-DISCOUNT
    mentions = np.flatnonzero(is_entry[pairs.of_mention] & in_text)
    keys = -support[mentions], stream.is_title[line[mentions]], pairs.is_cited[mentions], pairs.of_mention[mentions]
    mentions = mentions[np.lexsort(keys)]
    concepts, concept = np.unique(pairs.concept[chosen], return_inverse=True)
    names, forms = index.describe(concepts)
    starts, ends = (offsets - stream.line_start[line[mentions]] for offsets in index.spans(mentions))
    return ConceptKinds(
        row_set=rows.name,
        rows=[each.name for each in rows.kinds],
        names=names,
        forms=forms,
        document=pairs.document[chosen].astype(np.int32),
        concept=concept.astype(np.int32),
        row=(kind[chosen] - 1).astype(np.int32),
        probability=posterior[chosen, kind[chosen]],
        salience=salience[chosen].astype(np.float32),
        mention_entry=chosen.searchsorted(pairs.of_mention[mentions]).astype(np.int32),
        mention_sentence=stream.sentence[line[mentions]].astype(np.int32),
        mention_start=starts.astype(np.int32),
        mention_end=ends.astype(np.int32),
    )
