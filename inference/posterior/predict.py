"""New documents under a fitted story: their mixtures, their scores and their groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse, special
from torch import Tensor

from ...corpus.corpus import Corpus
from ...models import Data, Story, StoryError
from ...results.posterior import Posterior
from ..analysis.handlers import Site
from ..analysis.modules import placed_on
from ..analysis.plan import FALLBACK
from ..data import INDEX, Batcher, Indexed, pieces
from ..likelihoods.base import Sweep
from ..likelihoods.classes import ClassEStep
from ..program import Program, posterior_mean
from ..runtime import Runtime, isolated
from ..svi.elbo import site_terms
from ..svi.engine import Engine
from ..svi.steps import fit_documents
from .extract import DOCUMENT_SWEEPS, to_float64, topic_use

_DOCUMENTS_AT_ONCE = 4096
_BOUND_SWEEPS = 10


@dataclass(frozen=True)
class DocumentFit:
    document_topics: np.ndarray  # γ
    shared_share: np.ndarray  # λ
    log_likelihood: np.ndarray  # a lower bound, with the document's own sites integrated out
    predictions: dict[str, np.ndarray]  # the mean of each response; for a category or the class, its probabilities


@dataclass
class Predictor:
    """A story whose global sites are held at their posterior means."""

    program: Program
    batcher: Batcher
    runtime: Runtime
    _last: Engine | None = None

    def fit(self, data: Data) -> Engine:
        """Return an engine with these documents' own sites fitted."""
        engine = Engine(self.program, self.runtime, data, True, self._last)
        if not self._last:
            engine.adopt(self.program.parameters, documents=False)
        fit_documents(engine, DOCUMENT_SWEEPS)
        self._last = engine
        return engine


@contextmanager
def predicting(
    story: Story, posterior: Posterior, training: Corpus, new: Corpus | None = None, seed: int = 0
) -> Iterator[Predictor]:
    """Load a fit on the CPU, wherever it was made. Of `new` documents, no response is read."""
    with isolated(seed) as runtime:
        batcher = Batcher(training, runtime.device, natural_order=posterior.levels is not None)
        demoted = frozenset(name for name, site in posterior.sites.items() if site.update == FALLBACK)
        program = Program(story, posterior.arguments, batcher, demoted)
        program.parameters.load(
            {n: placed_on(runtime.device, torch.tensor(x)) for n, x in posterior.parameters.items()}
        )
        needed = {name for block in program.plan.blocks for name in block.parameters}
        needed |= {name for names in program.plan.closed_form.values() for name in names}
        if missing := sorted(needed - program.plan.local_parameters - posterior.parameters.keys()):
            raise ValueError(f"this is not the story that was fitted: the fit has no parameter '{missing[0]}'")
        if new is not None:
            program.check_batches("new documents")
            _bind_side_data(program, new, training)
            program.hidden, batcher.unread = frozenset(program.plan.responses), program.plan.response_fields
        yield Predictor(program, batcher, replace(runtime, draws_topics=False))


def _bind_side_data(program: Program, new: Corpus, training: Corpus) -> None:
    """Make sure that `batch.index` cannot pair new documents with the training documents' rows."""
    side_data = new.side_data if isinstance(new, Indexed) else {}
    if INDEX in program.plan.side_data and new is not training and (side_data or not isinstance(new, Indexed)):
        rows = (len(training.group_ids),)
        by_document = [name for name, x in program.arguments.items() if getattr(x, "shape", ())[:1] == rows]
        if not side_data or any(len(side_data.get(name, ())) != len(new.group_ids) for name in by_document):
            raise StoryError(
                "the story reads side data by batch.index, so new documents need their own. Make each such tensor an "
                f"argument of the story, and pass {' and '.join(f'{n}=' for n in by_document) or 'it'} with a row for "
                f"each of the {len(new.group_ids):,} new documents; a response may be all zeros"
            )
    program.bind(side_data)


def infer_documents(story: Story, posterior: Posterior, corpus: Corpus, *, training: Corpus) -> DocumentFit:
    """Fit and score documents. One whose group is unknown (-1) is averaged over the groups, by their probability."""
    with predicting(story, posterior, training, corpus) as predictor:
        is_unknown = corpus.group_ids < 0
        trials = np.where(is_unknown, len(training.groups), 1)  # the groups that each document is fitted in
        documents, firsts = np.arange(len(trials)).repeat(trials), trials.cumsum() - trials
        groups = corpus.group_ids.clip(0)[documents] + np.arange(len(documents)) - firsts[documents]
        joint, *columns = _fit(predictor, corpus, documents, groups)
        joint += _log_group_shares(training)[groups] * is_unknown[documents]
        scores = np.logaddexp.reduceat(joint, firsts)
        weights = np.exp(joint - scores[documents])
        shared, topics, *responses = (np.add.reduceat((column.T * weights).T, firsts) for column in columns)
        return DocumentFit(topics, shared, scores, dict(zip(_predicted(predictor.program), responses, strict=True)))


def group_probabilities(story: Story, posterior: Posterior, corpus: Corpus, *, training: Corpus) -> np.ndarray:
    """Return documents x groups, by Bayes' rule with the groups' shares of the training documents as the prior."""
    with predicting(story, posterior, training, corpus) as predictor:
        plan, shape = predictor.program.plan, (len(corpus.group_ids), len(training.groups))
        labels = {name for name, observes_groups in plan.responses.items() if observes_groups}
        predictor.program.hidden -= labels  # these are the story's own prior over the groups
        if plan.ignores_groups:  # so the groups' averaged topics stand in
            scores = corpus.counts @ np.log(posterior.distributions.group_words).T
        else:
            scores = _fit(predictor, corpus, *np.indices(shape).reshape(2, -1))[0].reshape(shape)
    return special.softmax(scores + (0 if labels else _log_group_shares(training)), 1)


def completion_log_likelihood(
    story: Story,
    posterior: Posterior,
    corpus: Corpus,
    seen: sparse.csr_array,
    unseen: sparse.csr_array,
    *,
    training: Corpus,
) -> np.ndarray:
    """Fit each document on its `seen` tokens, and sum the log predictive probabilities of its `unseen` ones."""
    if (corpus.group_ids < 0).any():
        raise ValueError("held-out documents need groups that the fit knows")
    scores = []
    with predicting(story, posterior, training, corpus) as predictor:
        for documents in pieces(range(seen.shape[0]), _DOCUMENTS_AT_ONCE):
            # Both halves on one pattern, so that a document's own distribution has a cell for each unseen word.
            both = sparse.csr_array(seen[documents] + 1j * unseen[documents])
            counts = sparse.csr_array((both.data.real, both.indices, both.indptr), both.shape)
            data = predictor.batcher.batch(documents, corpus=corpus, counts=counts)
            engine = predictor.fit(data)
            words = engine.program.trace(data, posterior_mean, engine.posterior()).words
            probabilities = engine.plan.likelihood.predict(words.fn, data)
            if isinstance(engine.e_step, ClassEStep):
                probabilities = (probabilities * engine.e_step.responsibilities[:, data.counts.documents]).sum(0)
            per_entry = torch.from_numpy(special.xlogy(both.data.imag, to_float64(probabilities)))
            scores.append(to_float64(data.counts.sum_by_document(per_entry)))
    return np.concatenate(scores)


def _bound(engine: Engine) -> np.ndarray:
    """Return each document's ELBO. Mean-field steps from the collapsed fit tighten it."""
    engine.e_step.set_collapsed(False)
    fit_documents(engine, _BOUND_SWEEPS)
    terms = [value for site, value in site_terms(engine.trace(), engine.e_step) if site.local]
    words = engine.e_step.sweep(Sweep(score=True))
    return to_float64(words + sum(term.reshape(-1, engine.data.size).sum(0) for term in terms))


def _fit(predictor: Predictor, corpus: Corpus, documents: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    """Fit each document in its group. Returns their ELBOs, λ, mixtures, and each response's predictions."""
    found = []
    for piece in pieces(range(len(documents)), _DOCUMENTS_AT_ONCE):
        engine = predictor.fit(predictor.batcher.batch(documents[piece], corpus=corpus, groups=groups[piece]))
        trace = engine.program.trace(engine.data, posterior_mean, engine.posterior())
        predictions = [_prediction(engine, trace.model[name]) for name in _predicted(engine.program)]
        columns = [*topic_use(engine)[:2], *predictions]
        found.append((_bound(engine), *map(to_float64, columns)))
    return [np.concatenate(column) for column in zip(*found, strict=True)]


def _predicted(program: Program) -> list[str]:
    return [*program.plan.responses, *filter(None, [program.plan.latent_class])]


def _prediction(engine: Engine, site: Site) -> Tensor:
    """Return a response's mean, or a category's probabilities, with the documents first."""
    classes = engine.e_step.responsibilities if isinstance(engine.e_step, ClassEStep) else None
    if classes is not None and site.is_class:
        return classes.T
    is_category = isinstance(site.base, torch.distributions.Categorical)
    mean = site.base.probs if is_category else posterior_mean(site.name, site.fn)
    if classes is not None and site.has_class_dim:
        return torch.einsum("cd,cd...->d...", classes, mean.to(classes))
    return mean.movedim(len(site.fn.batch_shape) - 1, 0)


def _log_group_shares(training: Corpus) -> np.ndarray:
    sizes = np.bincount(training.group_ids, minlength=len(training.groups)).clip(1e-12)
    return np.log(sizes / sizes.sum())
