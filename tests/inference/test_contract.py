"""A broken story gets an error that names the site."""

import pytest

import differentia
from differentia.inference import FitError
from differentia.models import StoryError, story_source

WORDS = '        pyro.sample("words", words, obs=batch.counts)\n'
SHARES = 'mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(topics, topic_prior)))'
GROUP_WORDS = "    group_words = (background.log() + deviations).softmax(-1)\n"
RETURN = "return Learned(group_words=group_words, background=background, topic_words=topic_words)"


@pytest.fixture
def fit_edited(tmp_path, planted):
    def fit(old, new, **options):
        source = story_source("dtm-sage")
        assert old in source
        (tmp_path / "edited.py").write_text(source.replace(old, new, 1), encoding="utf-8")
        return differentia.fit(planted(documents=5).corpus, f"{tmp_path}/edited.py:story", **options)

    return fit


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (WORDS, WORDS[4:], "'words' must stand in `with data.documents"),
        (WORDS, "", "'words' is missing"),
        (", obs=batch.counts", "", "'words' must be observed"),
        (
            "with data.documents() as batch:",
            'batch = data\n    with pyro.plate("docs", data.num_documents):',
            "'words'",
        ),
        ('pyro.plate("groups", data.num_groups)', 'pyro.plate("groups", 2)', "index below 2.*'deviations'"),
        ('with pyro.plate("topics", topics):', "if True:", "2 dimensions.*'topic_words'"),
        ('with pyro.plate("topics", topics):', "with data.documents():", "'topic_words', in the documents' plate"),
        ("variances.sqrt()).to_event(1)", "variances.sqrt())", "deviations"),
        ("dist.Dirichlet(flat))", "dist.Dirichlet(flat.expand(2, -1)))", "site 'background'"),
        (".softmax(-1)", ".exp()", "'background', 'deviations'.*do not sum to 1"),
        ("1 - shared", "shared", "'shared_share'.*must sum to 1"),
        ("data.full(topics, topic_prior)", "data.full(topics + 1, topic_prior)", "one mix of.*'topic_shares'"),
        ("data.full(topics, topic_prior)", "data.full(topics, -1)", "'topic_shares' has a concentration"),
        (SHARES, SHARES + '\n        pyro.sample("z", dist.Poisson(mix[:, 0]))', "'z' is discrete"),
        (SHARES, f"{SHARES}\n        {SHARES}", "'topic_shares' is sampled twice"),
        (RETURN, "return None", "must return Learned"),
        (", topic_words=topic_words)", ")", "'topic_words' of Learned is missing"),
        ("background=background, ", "", "'background'"),
        ("group_words=group_words,", "group_words=2 * group_words,", "'group_words'.*do not sum to 1"),
        ('sample("variances", dist.Exponential', 'sample("spread", dist.Exponential', "guide has the site 'variances'"),
        ("data.full((batch.size, topics), 1)", "data.full((batch.size, 1), 1)", "'topic_shares' has shape"),
        ("background.log()", "backgrund.log()", r"NameError at .*edited.py, line \d+.*after the site 'deviations'"),
    ],
)
def test_a_broken_story_is_explained(fit_edited, old, new, message):
    with pytest.raises(StoryError, match=message):
        fit_edited(old, new)


@pytest.mark.filterwarnings("ignore:Encountered NaN")
@pytest.mark.parametrize("inference", ["collapsed", "mean-field", "adam"])
def test_a_non_finite_value_stops_the_fit_and_names_the_site(fit_edited, inference):
    penalty = '    pyro.factor("penalty", deviations.abs().log().sum())\n'  # η starts at 0
    with pytest.raises(FitError, match="step 1: .*site 'penalty' is not finite"):
        fit_edited(GROUP_WORDS, penalty + GROUP_WORDS, inference=inference)


@pytest.mark.parametrize(("dead", "chosen", "warns"), [(1, {}, False), (1, {"topics": 5}, True), (3, {}, True)])
def test_spare_topics_are_a_warning_only_if_chosen_or_many(planted, monkeypatch, caplog, dead, chosen, warns):
    monkeypatch.setattr("differentia.inference.posterior.extract.dead_topics", lambda *_: list(range(dead)))
    fit = differentia.fit(planted(documents=5).corpus, "lda", steps=1, **chosen)
    assert len(fit.topic_words) == 5
    assert ("topics are dead" in caplog.text) == warns


def test_a_factor_acts_on_the_fit(fit_edited):
    penalty = '    pyro.factor("penalty", -1e5 * (deviations[0] ** 2).sum())\n'
    deviations = fit_edited(GROUP_WORDS, penalty + GROUP_WORDS).posterior.sites["deviations"].mean
    assert abs(deviations[0]).max() < 0.01 < 0.5 < abs(deviations[1]).max()


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("lsa", {}, "no story 'lsa'.*contrast"),
        ("absent.py:story", {}, "absent.py: no such file"),
        ("lda", {"sparsity": 1}, "'sparsity', and the story 'lda' has only: topics"),
        ("lda", {"topics": 0}, "topics must be"),
        ("lda", {"word_prior": 0}, "'topic_words' has a concentration"),
        ("contrast", {"share_prior": float("nan")}, "'shared_share' has a concentration"),
        ("lda", {"inference": "gibbs"}, "no inference 'gibbs'"),
        ("lda", {"inference": "adam", "batch_size": 5}, "no batch size"),
        ("lda", {"resume": True}, "needs the path"),
    ],
)
def test_bad_arguments_are_explained(planted, model, options, message):
    with pytest.raises(ValueError, match=message):
        differentia.fit(planted(documents=5).corpus, model, **options)
