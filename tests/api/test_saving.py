"""Saved fits: what survives, what is refused, and that loading runs no code."""

import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import differentia
from differentia.corpus.storage.arrayfile import read_arrays, write_arrays
from differentia.models import get_story, story_source

FIXTURES = Path(__file__).parent / "fixtures"


def rewritten(saved, path, change):
    arrays, header = read_arrays(saved)
    change(arrays, header)
    write_arrays(path, arrays, header)
    return path


def test_a_loaded_fit_is_the_saved_one(fit, saved):
    loaded = differentia.load(saved)
    np.testing.assert_equal(vars(loaded.posterior.distributions), vars(fit.posterior.distributions))
    np.testing.assert_equal(loaded.posterior.parameters, fit.posterior.parameters)
    assert list(loaded.sites.items()) == list(fit.sites.items())
    assert (loaded.settings, loaded.posterior.history) == (fit.settings, fit.posterior.history)
    assert loaded.table.documents().equals(fit.table.documents())
    assert loaded.table.variances().equals(fit.table.variances())
    np.testing.assert_equal(loaded.draw("variances", 2), fit.draw("variances", 2))
    assert differentia.compare(saved).to_dict() == differentia.compare(fit).to_dict()


def test_the_file_is_plain_safetensors(fit, saved):
    np.testing.assert_array_equal(safetensors.numpy.load_file(saved)["distributions/group_words"], fit.group_words)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_fit_saved_in_each_format_still_loads(version):
    fit = differentia.load(FIXTURES / f"format-{version}.fit")
    assert fit.groups == ["trees", "roofs"]
    np.testing.assert_allclose(fit.group_words.sum(axis=1), 1, rtol=1e-4)
    comparison = differentia.compare(fit, sentences=1)
    assert (fit.posterior.distributions.log_rates is None) == (version < 3)
    assert all(group.name in [word.word for word in group.words] for group in comparison.groups)
    assert "trees" in comparison.groups[0].sentences[0].text.lower()
    assert fit.group_probabilities(["White roofs reflect sunlight."]).idxmax(axis=1).tolist() == ["roofs"]


def test_the_rows_of_format_3_still_load():
    fit = differentia.load(FIXTURES / "format-3-rows.fit")
    entries = differentia.compare(fit).evidence()
    assert len(fit.rows.aspects.probabilities) == len(fit.corpus.sentences)
    assert set(entries.query("aspect == 'comparator' and group == 'melatonin'").term) == {"placebo"}


@settings(max_examples=25)
@given(share=st.floats(0, 0.999999))
def test_a_truncated_fit_says_so(saved, share):
    whole, cut = saved.read_bytes(), saved.with_name("cut.fit")
    cut.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(differentia.InputError, match=r"cut\.fit.*truncated"):
        differentia.load(cut)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arrays, header: header.update(format=99, written_by="9.0"), "newer format 99, from differentia 9.0"),
        (lambda arrays, header: header.update(kind="corpus"), "not a saved fit"),
        (lambda arrays, header: arrays.pop("distributions/background"), "damaged.*background"),
        (lambda arrays, header: arrays.update({"distributions/group_words": np.ones((3, 2))}), "damaged.*group_words"),
        (lambda arrays, header: header.update(sites=None), "damaged"),
    ],
)
def test_an_unreadable_fit_is_refused_whole(saved, tmp_path, change, message):
    with pytest.raises(differentia.InputError, match=f"other.fit.*{message}"):
        differentia.load(rewritten(saved, tmp_path / "other.fit", change))


@settings(max_examples=25)
@given(share=st.floats(0.2, 0.999999), bit=st.integers(0, 7))
def test_a_flipped_bit_is_named(saved, share, bit):
    whole, flipped = bytearray(saved.read_bytes()), saved.with_name("flipped.fit")
    whole[int(share * len(whole))] ^= 1 << bit
    flipped.write_bytes(whole)
    with pytest.raises(differentia.InputError, match=r"flipped\.fit.*damaged"):
        differentia.compare(flipped)


def test_too_many_topics_are_refused_before_fitting(corpus):
    with pytest.raises(differentia.InputError, match="--topics 1,000,000 is too many"):
        differentia.compare(corpus, topics=1_000_000)


def test_a_users_story_is_needed_only_for_draws_and_is_never_run_unasked(corpus, tmp_path):
    ran, story = tmp_path / "ran", tmp_path / "lda.py"
    story.write_text(f"{story_source('lda')}\nopen({str(ran)!r}, 'w').close()\n", encoding="utf-8")
    fit = differentia.fit(corpus, f"{story}:story", topics=2, steps=3)
    fit.save(tmp_path / "own.fit")
    ran.unlink()
    claims_built_in = rewritten(
        tmp_path / "own.fit", tmp_path / "edited.fit", lambda arrays, header: header["settings"].update(built_in=True)
    )
    for path in (tmp_path / "own.fit", claims_built_in):
        loaded = differentia.load(path)
        assert differentia.compare(loaded).groups == differentia.compare(fit).groups
        with pytest.raises(ValueError, match=r"load\(path, story=\.\.\.\)"):
            loaded.draw("topic_words")
    assert not ran.exists()
    with_story = differentia.load(tmp_path / "own.fit", story=f"{story}:story")
    np.testing.assert_equal(with_story.draw("topic_words", 1), fit.draw("topic_words", 1))


def test_array_arguments_are_saved_and_functions_are_asked_for_again(corpus, tmp_path):
    def model(data, weights, scales, transform):
        return get_story("lda").model(data, topics=2, word_prior=transform(float(weights[0] * scales[0])))

    arguments = {"weights": torch.tensor([0.5, 2.0]), "scales": np.array([0.2]), "transform": abs}
    fit = differentia.fit(corpus, differentia.Story(model), steps=2, **arguments)
    json.dumps(fit.settings)
    fit.save(tmp_path / "own.fit")
    with pytest.raises(ValueError, match=r"load\(path, transform=\.\.\.\)"):
        differentia.load(tmp_path / "own.fit", story=fit.story).draw("topic_words")
    with pytest.raises(ValueError, match="scales is not an argument that"):
        differentia.load(tmp_path / "own.fit", scales=1)
    loaded = differentia.load(tmp_path / "own.fit", story=fit.story, transform=abs)
    assert torch.equal(loaded.posterior.arguments["weights"], arguments["weights"])
    assert loaded.infer("Trees give shade.").equals(fit.infer("Trees give shade."))
