"""Settings and fixtures for every test."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("MPLBACKEND", "Agg")
if not shutil.which("nvidia-smi"):  # Triton reads it when it is first imported, which torch may do
    os.environ.setdefault("TRITON_INTERPRET", "1")

# The same examples on every run and no clock, so that a busy machine cannot fail a test.
settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of real corpora, which may not be redistributed with the project."""
    folder = Path(os.environ.get("DIFFERENTIA_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("needs the real corpora; set DIFFERENTIA_DATA to their folder")
    return folder


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA device")


@pytest.fixture
def double_precision():
    """Fits follow torch's default dtype."""
    import torch

    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


@pytest.fixture(scope="session")
def planted():
    """Makes dTM-SAGE corpora with a known truth: 3 groups that each raise a 20th of the words, and 3 sparse topics."""
    import numpy as np

    import differentia

    def plant(documents=40, words=120, length=200, seed=0):
        random = np.random.default_rng(seed)
        deviations, topic_words = np.zeros((3, words)), np.full((3, words), 1e-6)
        for index, block in enumerate(np.arange(words // 20 * 3).reshape(3, -1)):
            deviations[index, block] = 2
        for index, block in enumerate(np.array_split(np.arange(words // 2, words), 3)):
            topic_words[index, block] = random.dirichlet(np.full(len(block), 3))
        given = {
            "background": random.dirichlet(np.full(words, 20)),
            "deviations": deviations,
            "topic_words": topic_words / topic_words.sum(1, keepdims=True),
        }
        sizes = {"groups": 3, "documents": documents, "words": words, "length": length}
        years = {"year": [2020 + index % 2 for index in range(3 * documents)]}
        return differentia.simulate(
            "dtm-sage", **sizes, given=given, metadata=years, topics=3, topic_prior=0.3, seed=seed
        )

    return plant


@pytest.fixture(scope="session")
def match_topics():
    """The order of found topics that best matches the true ones, and the worst total variation between a pair."""
    from scipy.optimize import linear_sum_assignment

    def match(found, true):
        distances = abs(true[:, None] - found).sum(-1) / 2
        rows, order = linear_sum_assignment(distances)
        return order, distances[rows, order].max()

    return match
