"""Where topics start decides where they end: seeds, a guide's start, an earlier fit, a pilot, and restarts."""

import logging

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from scipy.special import softmax

import differentia
from differentia.inference.training import pyro_svi
from differentia.inference.training.checkpoints import remove_checkpoint
from differentia.models import Learned, Story, Topics, WordMixture, positive


@pytest.fixture
def corpus(world):
    return world.corpus(world.mixes(0.3, 200) @ world.topics, 80)


def seeds_of(world, topics):
    """Two words for each of these topics that are its own, but not its commonest."""
    seeds = np.zeros((world.K, world.V), np.float32)
    for topic in topics:
        own = world.topics[topic] * (world.topics[topic] > 0.9 * world.topics.sum(0))
        seeds[topic, np.argsort(-own)[1:3]] = 1
    return torch.from_numpy(seeds)


def in_the_prior(world, seeds):
    def topics(data):
        with pyro.plate("topics", world.K):
            return pyro.sample("topic_words", dist.Dirichlet(0.1 + 2 * seeds))

    return world.lda(topics=topics)


def in_a_prior_mean(world, seeds):
    def topics(data):
        return (data.frequencies.log() + pyro.sample("logits", dist.Normal(seeds, 3).to_event(2))).softmax(-1)

    return world.lda(topics=topics)


def in_the_guide(world, start):
    def guide(data):
        with pyro.plate("topics", world.K):
            pyro.sample("topic_words", dist.Dirichlet(positive("concentration", 1 + 5 * start)))

    return Story(world.lda(), guide)


@pytest.mark.parametrize("story", [in_the_prior, in_a_prior_mean, in_the_guide])
@pytest.mark.parametrize(
    ("seeded", "options"), [([0, 1, 2, 3], {}), ([1, 3], {}), ([2], {"batch_size": 50, "steps": 4})], ids=str
)
def test_seeded_topics_land_on_their_seeds(world, corpus, story, seeded, options):
    for seed in range(3):
        fit = differentia.fit(corpus, story(world, seeds_of(world, seeded)), seed=seed, **options)
        assert world.distances(fit.topic_words)[seeded].max() < 0.2


@pytest.mark.parametrize("options", [{}, {"inference": "mean-field"}, {"inference": "adam"}], ids=str)
def test_a_guides_starting_topics_are_kept(world, corpus, options, monkeypatch):
    monkeypatch.setattr(pyro_svi, "_RATE", 0.01)  # Adam's first step moves every log weight by the whole rate
    start = torch.tensor(world.topics * 1e4, dtype=torch.float32)
    fit = differentia.fit(corpus, in_the_guide(world, start), steps=1, **options)
    assert list(world.order(fit)) == [0, 1, 2, 3]
    assert world.distances(fit.topic_words).max() < 0.15


def test_topics_that_deviate_by_group_find_their_words_from_every_seed(world):
    def sparse(name, zeros, rate):
        variances = pyro.sample(f"{name}_variances", dist.Exponential(zeros + rate).to_event(zeros.dim()))
        return pyro.sample(name, dist.Normal(0, variances.sqrt()).to_event(zeros.dim()))

    def model(data):
        base = data.frequencies.log() + sparse("topics", data.full((world.K, world.V), 0), 0.3)
        table = (base + sparse("by_group", data.full((3, world.K, world.V), 0), 1)).softmax(-1)
        with data.documents() as batch:
            mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(world.K, 0.3)))
            pyro.sample("words", WordMixture(Topics(1, mix, table, batch.groups)), obs=batch.counts)
        return Learned(table.mean(1), data.frequencies, base.softmax(-1))

    base, raised = np.log(0.8 * world.topics + 0.2 * np.exp(world.background)), np.zeros((3, world.K, world.V), bool)
    for topic in range(world.K):
        raised[np.arange(9) % 3, topic, np.argsort(-base[topic])[4:13]] = True
    groups = np.arange(600) % 3
    chances = np.einsum("dk,dkv->dv", world.mixes(0.3, 600), softmax(base + 1.5 * raised, -1)[groups])
    corpus = world.corpus(chances, 150, groups)
    for seed in range(4):
        fit = differentia.fit(corpus, model, seed=seed)
        found = fit.posterior.sites["by_group"].mean[:, world.order(fit)]
        found = found - np.median(found, 0) > 0.75
        assert 2 * (found & raised).sum() / (found.sum() + raised.sum()) > 0.8


def test_init_takes_topics_across_stories_and_vocabularies(world, corpus, tmp_path):
    earlier = differentia.fit(corpus, in_the_prior(world, seeds_of(world, range(4))))
    earlier.save(tmp_path / "fit")
    backwards = differentia.Corpus.from_counts(corpus.counts[:, :0:-1], corpus.group_ids, corpus.vocabulary[:0:-1])
    for model in "lda", "sage":
        fit = differentia.fit(backwards, model, init=tmp_path / "fit", steps=2, topic_prior=0.3)
        assert np.abs(fit.topic_words[:, ::-1] - world.topics[:, 1:]).sum(1).max() / 2 < 0.15
    more = differentia.fit(corpus, "lda", init=earlier, topics=5, steps=1, topic_prior=0.3)
    assert list(world.order(more)) == [0, 1, 2, 3]


def test_init_goes_on_from_where_a_fit_ended(planted):
    corpus = planted().corpus
    earlier = differentia.fit(corpus, topics=3, steps=30, tolerance=0)
    again, fresh = (differentia.fit(corpus, steps=1, **given) for given in ({"init": earlier}, {"topics": 3}))
    gaps = [np.abs(fit.group_words - earlier.group_words).sum(1).max() for fit in (again, fresh)]
    assert gaps[0] < 0.03 < 0.1 < gaps[1]


def test_restarts_keep_the_best_and_resume(corpus, tmp_path, caplog):
    options, steps = {"topics": 6, "steps": 2, "restarts": 3}, []
    with caplog.at_level(logging.INFO, "differentia"):
        best = differentia.fit(corpus, "lda", **options).posterior.history
    objectives = [float(message.split()[-1]) for message in caplog.messages]
    assert len(set(objectives)) == 3
    assert best[-1] == pytest.approx(max(objectives), abs=1e-4)
    assert differentia.fit(corpus, "lda", topics=6, steps=2).posterior.history[-1] == pytest.approx(
        objectives[0], abs=1e-4
    )
    options["checkpoint"] = tmp_path / "run"
    with pytest.raises(ZeroDivisionError):
        differentia.fit(corpus, "lda", callback=lambda _: steps.append(0) or 1 / (len(steps) - 5), **options)
    assert differentia.fit(corpus, "lda", resume=True, callback=steps.append, **options).posterior.history == best
    assert len(steps) == 7
    remove_checkpoint(tmp_path / "run")
    assert not list(tmp_path.iterdir())
