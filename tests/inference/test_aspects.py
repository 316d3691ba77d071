"""The story `aspects`: its passes against enumeration, and its fits against planted truth."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import differentia
from differentia.corpus.research import section_of
from differentia.inference.data import Batcher
from differentia.inference.likelihoods.chain import expect_compiled, expect_with_torch
from differentia.inference.posterior.aspects import sentence_aspects
from differentia.models import AspectChain, StoryError, aspect_chances, choose_roles, story_source
from differentia.models.core.sentences import SECTIONS

K = 3
SMALL = {
    "a": ["Methods\n\nWe feed the cats. The cats purr, and we rest.\n\nResults\n\nDogs bark at cats. We see the dogs."],
    "b": ["Dogs rest.", "The birds sing. It is so. Birds feed the birds."],
}


def random_chain(seed, repeats, function_words=True, by_group=False):
    data, random = Batcher(differentia.read(SMALL), torch.device("cpu")).batch(), np.random.default_rng(seed)
    text = data.sentences

    def draw(*shape):
        return torch.tensor(random.normal(0, 1.5, shape))

    chances = aspect_chances(draw(*[2] * by_group, 10 + len(SECTIONS) + K + 1, K))
    style = draw(K, len(text.lexicon.function_words)).softmax(-1) if function_words else None
    words, roles = draw(2, K, data.num_words).softmax(-1), choose_roles(K, text.lexicon)
    return AspectChain(text, roles, chances, words, data.groups, function_words=style, repeats=repeats)


def enumerated(chain):
    """Each document's probability and each sentence's posterior, by writing out every sequence of aspects."""
    text, size, repeats = chain.sentences, chain.words.shape[-1], float(chain.repeats)
    totals, posterior = [], np.zeros((len(text.sections), K))
    for document, group in enumerate(chain.index[0].tolist()):
        own = range(*text.document_offsets[document : document + 2])
        chances = chain.chances[group] if chain.chances.dim() == 5 else chain.chances
        for aspects in itertools.product(range(K), repeat=len(own)):
            chance, earlier = 1.0, ([], [])
            for rank, (sentence, aspect) in enumerate(zip(own, aspects, strict=True)):
                previous = K if text.opens[sentence] else aspects[rank - 1]
                chance *= chances[int((rank + 0.5) / len(own) * 10), text.sections[sentence], previous, aspect].item()
                for term in text.terms[text.token_offsets[sentence] : text.token_offsets[sentence + 1]].tolist():
                    if term >= size and chain.function_words is None:
                        continue
                    fresh = (
                        chain.words[group, aspect, term] if term < size else chain.function_words[aspect, term - size]
                    )
                    seen = earlier[term >= size]
                    chance *= (
                        (1 - repeats) * fresh.item() + repeats * seen.count(term) / len(seen) if seen else fresh.item()
                    )
                    seen.append(term)
            posterior[own, aspects] += chance
        totals.append(posterior[own[0]].sum())
    return np.log(totals), posterior / posterior.sum(1, keepdims=True)


@pytest.mark.parametrize("options", [{}, {"function_words": False}, {"by_group": True}], ids=str)
def test_both_passes_agree_with_enumeration(options, double_precision):
    chain = random_chain(0, 0.3, **options)
    log_likelihood, posterior = enumerated(chain)
    np.testing.assert_allclose(chain.log_prob(chain.sentences), log_likelihood)
    for expect in expect_with_torch, expect_compiled:
        found = expect(chain, chain.term_table())
        np.testing.assert_allclose(found.log_likelihood, log_likelihood)
        np.testing.assert_allclose(found.chances, posterior, atol=1e-10)


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 1000), st.sampled_from([0.0, 0.2, 0.9]), st.booleans())
def test_the_kernels_expected_counts_are_autograds(seed, repeats, function_words):
    chain = random_chain(seed, repeats, function_words)
    for ours, theirs in zip(*(f(chain, chain.term_table()) for f in (expect_compiled, expect_with_torch)), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


def test_a_very_long_sentence_does_not_underflow(double_precision):
    chain = random_chain(1, 0.1)
    text = chain.sentences
    longer = replace(text, terms=np.repeat(text.terms, 300), token_offsets=text.token_offsets * 300)
    chain = AspectChain(longer, chain.roles, chain.chances, chain.words, *chain.index, repeats=0.1)
    np.testing.assert_allclose(expect_compiled(chain, chain.term_table()).log_likelihood, chain.log_prob(longer))


def test_draws_have_the_chains_expected_counts(double_precision):
    chain, random = random_chain(2, 0.5), np.random.default_rng(0)
    draws = [chain.sample_with_aspects(random) for _ in range(400)]
    # Averaged over its own draws, a model's posterior is its prior, and its expected copies are the planted share.
    found = []
    for text, _ in draws:
        drawn = AspectChain(
            text,
            chain.roles,
            chain.chances,
            chain.words,
            *chain.index,
            function_words=chain.function_words,
            repeats=0.5,
        )
        found.append(expect_compiled(drawn, drawn.term_table()))
    planted = np.mean([np.eye(K)[aspects] for _, aspects in draws], 0)
    np.testing.assert_allclose(np.mean([each.chances.numpy() for each in found], 0), planted, atol=0.08)
    copies, fresh = sum(each.copies for each in found)
    assert copies / (copies + fresh) == pytest.approx(0.5, abs=0.02)


def word(kind, number):
    return f"{kind}{'bcdfghjklmnp'[number]}o"


@pytest.fixture(scope="module")
def planted():
    """Three aspects with words of their own. Each group says one word everywhere, and another in the last only."""
    random, groups, truth = np.random.default_rng(0), {"x": [], "y": []}, []
    for group, texts in groups.items():
        for _ in range(40):
            aspects = np.repeat(random.permutation(3), random.integers(2, 5, 3))
            sentences = []
            for aspect in aspects:
                words = [word("aeu"[aspect], n) for n in random.integers(0, 8, 3)]
                words += [word("i", n) for n in random.integers(0, 12, 4)]
                words += [f"{group}always"] * (random.random() < 0.5) + [f"{group}there"] * int(
                    aspect == 2 and random.random() < 0.7
                )
                words += [f"{'y' if group == 'x' else 'x'}there"] * int(aspect == 0 and random.random() < 0.7)
                sentences.append(" ".join(random.permutation(words)).capitalize() + ".")
            texts.append(" ".join(sentences))
            truth += aspects.tolist()
    return differentia.read(groups, stemmer="none"), np.array(truth)


def aspects_of(fit):
    return sentence_aspects(fit.story, fit.posterior, fit.corpus, training=fit.corpus).probabilities.argmax(1)


def matched(found, truth):
    """For each true aspect the found one, and the share of sentences on which they agree."""
    table = np.array([[np.sum((truth == a) & (found == b)) for b in range(found.max() + 1)] for a in range(3)])
    order = linear_sum_assignment(-table)[1]
    return order, table[range(3), order].sum() / len(truth)


@pytest.mark.parametrize("options", [{}, {"batch_size": 40, "steps": 12}, {"inference": "mean-field"}], ids=str)
def test_planted_aspects_are_learned(planted, options):
    corpus, truth = planted
    assert matched(aspects_of(differentia.fit(corpus, "aspects", aspects=3, **options)), truth)[1] > 0.95


def test_each_planted_deviation_lands_in_its_own_site(planted):
    corpus, truth = planted
    fit = differentia.fit(corpus, "aspects", aspects=3, steps=30, tolerance=0)
    order, at = matched(aspects_of(fit), truth)[0], corpus.vocabulary.index
    everywhere, cells = (fit.posterior.sites[name].mean for name in ("deviations", "cell_deviations"))
    assert everywhere[0, at("xalways")] - everywhere[1, at("xalways")] > 2
    within = cells[0] - cells[1]
    assert within[order[2], at("xthere")] - within[order[0], at("xthere")] > 2
    assert np.abs(within[:, at("xalways")]).max() < 0.5
    assert np.abs(within[:, [at(word("i", n)) for n in range(12)]]).max() < 0.3
    assert [fit.sites[name]["update"] for name in ("cell_deviations", "cell_variances")] == ["newton", "fixed-point"]


def test_one_cue_word_names_an_aspect(planted):
    corpus, truth = planted
    fit = differentia.fit(corpus, "aspects", aspects={"last": [word("u", 0)], "first": [word("a", 0)]})
    found = aspects_of(fit)
    assert np.mean(found[truth == 2] == 0) > 0.9 and np.mean(found[truth == 0] == 1) > 0.9


def test_a_resumed_fit_ends_where_an_unbroken_one_does(planted, tmp_path):
    options = {"aspects": 3, "steps": 6, "tolerance": 0, "checkpoint": tmp_path / "run", "checkpoint_seconds": 1e-9}

    def stop(progress):
        if progress.step == 4:
            raise SystemExit

    with pytest.raises(SystemExit):
        differentia.fit(planted[0], "aspects", callback=stop, **options)
    resumed = differentia.fit(planted[0], "aspects", resume=True, **options)
    unbroken = differentia.fit(planted[0], "aspects", **options | {"checkpoint": None})
    np.testing.assert_array_equal(resumed.posterior.history, unbroken.posterior.history)


def edited(tmp_path, *changes):
    source = story_source("aspects")
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    (tmp_path / "edited.py").write_text(source, encoding="utf-8")
    return f"{tmp_path}/edited.py:story"


def test_a_new_site_for_the_repeats_is_learned(planted, tmp_path):
    site = '    repeats = pyro.sample("repeats", dist.Beta(zero + 2, zero + 2))\n    chances ='
    fit = differentia.fit(planted[0], edited(tmp_path, ("    chances =", site)), aspects=3)
    assert fit.posterior.sites["repeats"].mean < 0.2  # none was planted, and it starts at a half


def test_an_edit_reaches_the_table(planted, tmp_path):
    story = edited(
        tmp_path,
        (
            "chances = aspect_chances(order)",
            "chances = aspect_chances(order + 9 * (data.full(size, 1).cumsum(0) == 1))",
        ),
    )
    table = differentia.compare(planted[0], model=story, aspects=3, steps=3).sentence_aspects()
    assert table["aspect"].value_counts(normalize=True).iloc[0] > 0.9


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("+ cells).softmax(-1)", "+ cells).exp()", "its words .from .*'cell_deviations'.* must sum to 1"),
        ("aspect_chances(order)", "order.softmax(-1)", "its chances .from 'order'. have shape"),
        (
            "repeats=repeats",
            'repeats=pyro.sample("own", dist.Beta(2.0, 2.0))',
            "depend on 'own', in the documents' plate",
        ),
        ("obs=batch.sentences", "obs=batch.counts", "observed with obs=batch.sentences"),
    ],
)
def test_an_edit_that_cannot_be_fitted_is_refused_by_name(planted, tmp_path, old, new, message):
    with pytest.raises(StoryError, match=message):
        differentia.fit(planted[0], edited(tmp_path, (old, new)), aspects=3)


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("materials and methods / statistical analysis", "experiments"),
        ("experiments / datasets", "data"),
        ("experiments / our model", "experiments"),
        ("abstract / results", "results"),
        ("related work / evaluation of summaries", "related"),
        ("acoustics of caves", "other"),
    ],
)
def test_a_heading_has_a_kind(heading, kind):
    assert section_of(heading) == kind


def test_a_heading_about_models_is_method_only_before_the_experiments():
    headings = ["Introduction", "Our model", "Encoder", "Experiments", "Compared models", "Conclusion"]
    paper = "\n\n".join(f"{heading}\n\nThe cats purr while the dogs bark at night." for heading in headings)
    text = Batcher(differentia.read({"a": [paper], "b": ["Birds sing."]}), torch.device("cpu")).batch().sentences
    kinds = [SECTIONS[kind] for kind in text.sections[1:-1:2]]
    assert kinds == ["introduction", "method", "method", "experiments", "experiments", "conclusion"]
