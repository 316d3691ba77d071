"""The summarizers of an experiment: a baseline, or a story with a sentence selector."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..summarize import DEFAULT_METHOD as DEFAULT_SELECTOR
from ..summarize import METHODS
from ..summarize.selection.baselines import BASELINES
from ..summarize.selection.draft import Draft
from ..summarize.task import Pick, Selector, Task

DEFAULT_MODEL = "contrast"
MODELS = ("lda", "sage", "dualsum", "dtm-dirichlet", "dtm-sage", DEFAULT_MODEL)
DEFAULT_METHOD = f"{DEFAULT_MODEL}:{DEFAULT_SELECTOR}"
PAPER_METHOD = "dtm-sage:dgp"
_TABLE_5 = (*BASELINES, "lda:dsw", "dualsum:dsw", "dtm-dirichlet:dsw", "dtm-sage:dsw", PAPER_METHOD)


def random_sentences(task: Task) -> list[list[Pick]]:
    """Well-formed sentences drawn at random: the floor that a method has to clear."""
    generator, drafts = np.random.default_rng(task.seed), [Draft(task, g) for g in range(len(task.candidates))]
    for draft in drafts:
        scores = generator.random(len(draft.sentences))
        while draft.free.any():
            draft.take(draft.best(scores), 0)
    return [draft.picks for draft in drafts]


_WITHOUT_MODEL: dict[str, Selector] = {"random": random_sentences, **BASELINES}


@dataclass(frozen=True)
class Method:
    name: str
    model: str | None
    selector: Selector

    @classmethod
    def parse(cls, name: str) -> "Method":
        """A baseline's name, or MODEL:SELECTOR, where MODEL may itself be FILE.py:NAME."""
        if name in _WITHOUT_MODEL:
            return cls(name, None, _WITHOUT_MODEL[name])
        model, _, selector = name.rpartition(":")
        if not model or selector not in METHODS:
            raise ValueError(
                f"unknown method {name!r}; give one of {', '.join(_WITHOUT_MODEL)}, "
                f"or MODEL:SELECTOR with a selector among {', '.join(METHODS)}, such as {PAPER_METHOD}"
            )
        return cls(name, model, METHODS[selector])


def choose(models: Sequence[str] | None, methods: Sequence[str] | None) -> tuple[list[str], list[Method]]:
    """The models to fit and the methods to run. Where only one list is given, it narrows the other."""
    if methods is None:
        models = MODELS if models is None else models
        usual = [Method.parse(name) for name in ("random", *_TABLE_5, f"{DEFAULT_MODEL}:coverage", DEFAULT_METHOD)]
        methods = [method.name for method in usual if method.model in (None, *models)]
        methods += [
            f"{model}:{each}" for model in models if model not in MODELS for each in ("coverage", DEFAULT_SELECTOR)
        ]
    chosen = [Method.parse(name) for name in dict.fromkeys(methods)]
    needed = [method.model for method in chosen if method.model]
    return list(dict.fromkeys([*(models or ()), *needed])), chosen
