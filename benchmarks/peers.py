"""Other ways to fit topics, behind one interface: each yields its training time so far, and its perplexity then.

All get the same counts, priors and cores. Scoring, imports and building a peer's own corpus are off the clock.
"""

import logging
import os
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyro
import pyro.distributions as dist
import torch

import differentia
from differentia.evaluation.perplexity import completion_perplexity
from differentia.inference import FitOptions
from differentia.inference.data import Batcher
from differentia.inference.program import Program
from differentia.inference.runtime import isolated
from differentia.inference.training.pyro_svi import StockAdam
from differentia.models import BY_USE, Learned, Story, Topics, WordMixture, get_story

WORD_PRIOR = 0.1
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
Curve = Iterator[tuple[float, float]]


@dataclass(frozen=True)
class Task:
    training: differentia.Corpus
    held_out: differentia.Corpus
    topics: int
    topic_prior: float

    @property
    def arguments(self) -> dict[str, float]:
        return {"topics": self.topics, "topic_prior": self.topic_prior, "word_prior": WORD_PRIOR}

    def token_lists(self) -> list[list[str]]:
        counts = self.training.counts
        rows = [slice(*counts.indptr[d : d + 2]) for d in range(counts.shape[0])]
        return [np.repeat(counts.indices[row], counts.data[row].astype(int)).astype(str).tolist() for row in rows]

    def perplexity(self, topic_words: np.ndarray, known: list[str] | None = None) -> float:
        """Of topics x words or groups x topics x words, by the same completion that scores our own fits."""
        if known is not None:  # a peer numbers the words that it saw in its own way
            full = np.repeat(topic_words.min(-1, keepdims=True), len(self.training.vocabulary), -1)
            full[..., [int(word) for word in known]] = topic_words
            topic_words = full
        table = torch.tensor(topic_words / topic_words.sum(-1, keepdims=True), dtype=torch.float32)
        table = table.expand(len(self.training.groups), -1, -1)

        def model(data):
            with data.documents() as batch:
                mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(self.topics, self.topic_prior)))
                pyro.sample("words", WordMixture(Topics(1, mix, table, batch.groups)), obs=batch.counts)
            return Learned(group_words=BY_USE, background=BY_USE, topic_words=table[0])

        return differentia.fit(self.held_out, Story(model), steps=1, device="cpu").perplexity(self.held_out)


def growing(first: int) -> Iterator[int]:
    """Increments that keep the measured time within about 15% of when a target is reached."""
    done = 0
    while True:
        yield (more := max(first, done // 7))
        done += more


def tomotopy_lda(task: Task) -> Curve:
    import tomotopy

    peer = tomotopy.LDAModel(k=task.topics, alpha=task.topic_prior, eta=WORD_PRIOR, seed=0)
    peer.optim_interval = 0
    for tokens in task.token_lists():
        peer.add_doc(tokens)
    spent = 0.0
    for sweeps in growing(10):
        start = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):  # that several workers are not repeatable
            peer.train(sweeps, workers=CORES)
        spent += time.perf_counter() - start
        topics = np.array([peer.get_topic_word_dist(k) for k in range(task.topics)])
        yield spent, task.perplexity(topics, list(peer.used_vocabs))


def gensim_lda(task: Task) -> Curve:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel, LdaMulticore

    logging.getLogger("gensim").setLevel(logging.ERROR)
    documents = list(Sparse2Corpus(task.training.counts.T.tocsc()))
    settings = {"num_topics": task.topics, "alpha": task.topic_prior, "eta": WORD_PRIOR, "random_state": 0}
    settings |= {"id2word": dict(enumerate(task.training.vocabulary)), "eval_every": None}
    # Its manual asks for one worker fewer than cores, and one worker is slower than none.
    kind, workers = (LdaMulticore, {"workers": CORES - 1}) if CORES > 2 else (LdaModel, {})
    for power in range(12):  # `update` would count the documents anew, so each length is a fresh run
        start = time.perf_counter()
        peer = kind(documents, passes=2**power, **settings, **workers)
        yield time.perf_counter() - start, task.perplexity(peer.get_topics())


def scikit_learn_lda(task: Task) -> Curve:
    from sklearn import config_context
    from sklearn.decomposition import LatentDirichletAllocation

    priors = {"doc_topic_prior": task.topic_prior, "topic_word_prior": WORD_PRIOR}
    for power in range(2, 12):
        peer = LatentDirichletAllocation(task.topics, **priors, max_iter=2**power, n_jobs=CORES, random_state=0)
        start = time.perf_counter()
        with config_context(skip_parameter_validation=True):  # it refuses priors over 1, which its algorithm handles
            peer.fit(task.training.counts)
        yield time.perf_counter() - start, task.perplexity(peer.components_)


def topica_sage(task: Task) -> Curve:
    import topica

    tokens, groups = task.token_lists(), task.training.groups
    kept = [index for index, document in enumerate(tokens) if document]
    corpus, labels = [tokens[index] for index in kept], [groups[task.training.group_ids[index]] for index in kept]
    for iterations in (250, 500, 1000, 2000):  # its deviations first move after 200
        peer = topica.SAGE(task.topics, alpha=task.topic_prior, seed=0)
        start = time.perf_counter()
        peer.fit(corpus, labels, group_names=groups, iters=iterations, num_samples=1, keep_theta_draws=False)
        yield time.perf_counter() - start, task.perplexity(peer.topic_word.transpose(1, 0, 2), peer.vocabulary)


def stock_adam(task: Task) -> Curve:
    """`--inference adam`, stepped from here so that it can be scored on the way."""
    story = get_story("dtm-sage")
    shell = differentia.fit(task.training, story, inference="adam", steps=1, device="cpu", **task.arguments).posterior
    with isolated(0, threads=CORES) as runtime:
        start = time.perf_counter()
        source = Batcher(task.training, runtime.device)
        program = Program(story, shell.arguments, source)
        fitter, history = StockAdam(program, source, FitOptions(inference="adam"), runtime), []
        fitter.start()
        spent = time.perf_counter() - start
        for steps in growing(25):
            start = time.perf_counter()
            for _ in range(steps):
                history.append(fitter.step(history).item())
            spent += time.perf_counter() - start
            now = replace(
                shell, parameters={name: program.parameters[name].detach().numpy() for name in shell.parameters}
            )
            yield spent, completion_perplexity(story, now, task.held_out, training=task.training)
