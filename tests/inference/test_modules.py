"""Neural networks, Pyro's autoguides, likelihoods of a modeler's own, and forced updates."""

import copy

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from pyro.infer import autoguide
from pyro.nn import PyroModule, PyroParam
from torch import nn

import differentia
from differentia.inference import FitOptions
from differentia.inference.data import Batcher
from differentia.inference.program import Program
from differentia.inference.runtime import Runtime, isolated
from differentia.inference.training.minibatch import Minibatch
from differentia.models import BY_USE, Learned, Rows, Story, StoryError, Topics, WordMixture


@pytest.fixture(autouse=True)
def seeded_and_nothing_leaks():
    before = set(pyro.get_param_store())
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        yield
    assert set(pyro.get_param_store()) == before


@pytest.fixture(autouse=True)
def few_sweeps_of_new_documents(monkeypatch):
    """Each takes ten of Adam's steps here, which would be most of these tests' time."""
    for module in "extract", "predict":
        monkeypatch.setattr(f"differentia.inference.posterior.{module}.DOCUMENT_SWEEPS", 4)


@pytest.fixture
def corpus(world):
    return world.corpus(world.mixes(0.3, 300) @ world.topics, 80)


def worst(world, fit):
    return world.distances(fit.topic_words[world.order(fit)]).max()


def logistic_normal(batch, _):
    return pyro.sample("logits", dist.Normal(batch.full(4, 0), 2).to_event(1)).softmax(-1)


def amortized(world):
    encoder = nn.Sequential(
        nn.Linear(world.V, 32), nn.BatchNorm1d(32), nn.Softplus(), nn.Dropout(0.05), nn.Linear(32, 8)
    )

    def guide(data):
        pyro.module("encoder", encoder)
        with data.documents() as batch:
            loc, log_scale = encoder(batch.counts.log1p()).chunk(2, -1)
            pyro.sample("logits", dist.Normal(loc, log_scale.exp()).to_event(1))

    return Story(world.lda(mix=logistic_normal), guide), encoder


def test_an_amortized_guide_trains_in_minibatches_and_is_saved(world, corpus, tmp_path):
    story, encoder = amortized(world)
    before = copy.deepcopy(encoder.state_dict())
    fit = differentia.fit(corpus, story, batch_size=100, steps=30)
    assert worst(world, fit) < 0.12
    torch.testing.assert_close(encoder.state_dict(), before)
    assert encoder.training
    mixes = world.mixes(0.3, 20)
    new = world.corpus(mixes @ world.topics, 80)
    assert np.abs(fit.infer(new).to_numpy()[:, -4:][:, world.order(fit)] - mixes).mean() < 0.07
    fit.save(tmp_path / "fit")
    loaded = differentia.load(tmp_path / "fit", story=amortized(world)[0])  # whose weights are other random ones
    np.testing.assert_allclose(loaded.infer(new.subset([0])), fit.infer(new)[:1], rtol=1e-3)


@pytest.mark.parametrize("options", [{"batch_size": 100}, {"inference": "adam"}], ids=str)
def test_a_network_resumes_exactly(world, corpus, tmp_path, options):
    story, saving = amortized(world)[0], {"checkpoint": tmp_path / "run", "checkpoint_seconds": 0}
    unbroken = differentia.fit(corpus, story, steps=3, **options)
    with pytest.raises(ZeroDivisionError):
        differentia.fit(corpus, story, steps=3, callback=lambda progress: 1 / (progress.step - 3), **saving, **options)
    resumed = differentia.fit(corpus, story, steps=3, resume=True, **saving, **options)
    np.testing.assert_equal(resumed.posterior.parameters, unbroken.posterior.parameters)


class EmbeddedTopics(PyroModule):
    def __init__(self, words):
        super().__init__()
        self.words, self.topics = nn.Linear(8, words), nn.Parameter(torch.randn(4, 8))
        self.prior = PyroParam(torch.ones(()), dist.constraints.positive)

    def forward(self, data, temperature=1.0):
        topic_words = (self.words(self.topics) / temperature).softmax(-1)
        with data.documents() as batch:
            mix = pyro.sample("topic_shares", dist.Dirichlet(self.prior.expand(4)))
            pyro.sample("words", WordMixture(Topics(1, mix, topic_words)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topic_words)


def test_an_embedded_topic_model_as_a_pyro_module(world, corpus):
    fit = differentia.fit(corpus, EmbeddedTopics(world.V), batch_size=100, steps=30)
    assert worst(world, fit) < 0.1
    assert fit.posterior.parameters["prior"] == pytest.approx(0.3, rel=0.3)
    assert (fit.sites["topic_shares"]["update"], fit.arguments) == ("collapsed", {"temperature": 1})


def test_embeddings_that_are_sites_leave_their_saddle(world, corpus):
    def topics(data):
        left, right = (
            pyro.sample(f"x{len(s)}{s[0]}", dist.Normal(data.full(s, 0), 1).to_event(2)) for s in [(4, 6), (6, world.V)]
        )
        return (left @ right).softmax(-1)

    assert world.distances(np.full(world.V, 1 / world.V)).min() > 0.6  # at the saddle
    assert worst(world, differentia.fit(corpus, world.lda(topics=topics))) < 0.2  # 0.06 to 0.12, by the start


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (autoguide.AutoNormal, {}),
        (autoguide.AutoNormal, {"batch_size": 150, "steps": 2}),
        (autoguide.AutoDelta, {}),
        (autoguide.AutoDiagonalNormal, {}),
    ],
    ids=["normal", "minibatch", "delta", "diagonal"],
)
def test_an_autoguide_fits_the_sites_that_it_sees(world, corpus, kind, options):
    model = world.lda(mix=logistic_normal)
    guide = kind(pyro.poutine.block(model, hide=["topic_words"]))
    fit = differentia.fit(corpus, Story(model, guide), **{"steps": 8} | options)
    assert worst(world, fit) < 0.15
    assert fit.sites["topic_words"]["update"] == "collapsed"
    assert (fit.draw("logits", 3)["logits"].std(0).mean() > 0.1) == (kind is not autoguide.AutoDelta)
    assert guide.prototype_trace is None
    if kind is autoguide.AutoDiagonalNormal:
        with pytest.raises(StoryError, match="spans all documents.*new documents"):
            fit.infer(corpus)
    else:
        assert fit.perplexity(corpus.subset(np.arange(20))) < world.V / 4


def test_an_autoguide_of_a_whole_bundled_story(planted):
    truth, model = planted(), differentia.models.get_story("dtm-sage").model
    fit = differentia.fit(truth.corpus, Story(model, autoguide.AutoNormal(model)), topics=3, topic_prior=0.3, steps=8)
    assert np.abs(fit.group_words - truth.distributions.group_words).sum(1).max() / 2 < 0.15


def observing(world, words):
    def model(data):
        topic_words = world.topic_words(data)
        with data.documents() as batch:
            words(batch, pyro.sample("topic_shares", dist.Dirichlet(data.full(world.K, 0.3))), topic_words)
        return Learned(BY_USE, BY_USE, topic_words)

    return model


def poisson(batch, mix, topic_words):
    pyro.sample("words", dist.Poisson(batch.lengths[:, None] * mix @ topic_words).to_event(1), obs=batch.counts)


def multinomial(batch, mix, topic_words):
    pyro.sample("words", dist.Multinomial(80, mix @ topic_words), obs=batch.counts)


def by_document(batch, mix, topic_words):
    pyro.sample("words", WordMixture(Rows(1, mix @ topic_words, torch.arange(batch.size))), obs=batch.counts)


def tempered(batch, mix, topic_words):
    with pyro.poutine.scale(scale=0.5):
        pyro.sample("words", WordMixture(Topics(1, mix, topic_words)), obs=batch.counts)


@pytest.mark.parametrize("words", [poisson, multinomial, by_document, tempered])
def test_another_likelihood_gets_plain_svi_and_a_notice(world, corpus, words, caplog):
    fit = differentia.fit(corpus, observing(world, words), steps=15)
    assert "the site 'words'" in caplog.text and "plain SVI" in caplog.text
    assert {site["update"] for site in fit.sites.values()} == {"gradient"}
    assert worst(world, fit) < 0.15
    assert fit.posterior.document_topics.std() > 0.2
    assert fit.perplexity(corpus.subset(np.arange(20))) < world.V / 4


@pytest.mark.parametrize("update", ["newton", "gradient"])
def test_a_sites_update_can_be_forced(world, corpus, update):
    def mix(batch, _):
        return pyro.sample("topic_shares", dist.Dirichlet(batch.full(world.K, 0.3)), infer={"update": update})

    fit = differentia.fit(corpus, world.lda(mix=mix), steps=15)
    assert [site["update"] for site in fit.sites.values()] == ["collapsed", update]
    assert worst(world, fit) < 0.15


@pytest.mark.parametrize(
    ("update", "message"), [("collapsed", "cannot take collapsed.*would take newton"), ("fast", "choose from")]
)
def test_an_update_that_cannot_be_had_is_refused(world, corpus, update, message):
    def mix(batch, _):
        return pyro.sample("logits", dist.Normal(batch.full(4, 0), 1).to_event(1), infer={"update": update}).softmax(-1)

    with pytest.raises(StoryError, match=f"'logits'.*{message}"):
        differentia.fit(corpus, world.lda(mix=mix))


def test_a_network_on_the_host_trains_on_the_fits_device(world, corpus):
    """Meta tensors stand in for a GPU, and cannot be mixed with the host's."""
    (story, encoder), meta = amortized(world), torch.device("meta")
    with isolated(0):
        program = Program(story, {}, Batcher(corpus, torch.device("cpu")))
        fitter = Minibatch(program, Batcher(corpus, meta), FitOptions(batch_size=100), Runtime(meta))
        assert fitter.step([]).device == meta
    assert {value.device for value in program.parameters.values().values()} == {meta}
    assert {value.device.type for value in encoder.state_dict().values()} == {"cpu"}
