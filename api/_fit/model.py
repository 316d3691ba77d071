"""`Fit`: a fitted story with its corpus, and all that a user asks of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..corpus import Corpus
from ..results.comparison import Sentence
from ..results.posterior import Posterior
from . import storage

if TYPE_CHECKING:
    import pandas as pd
    from scipy import sparse

    from .._results import Explanation
    from ..models import Story
    from .plots import Plots
    from .tables import Tables

Statistic = Callable[["sparse.csr_array", np.ndarray], float]


class Fit:
    """A story fitted to a corpus. `differentia.fit` and `differentia.load` make one.

    Arrays are attributes, labelled DataFrames are under `table`, and plots are under `plot`.
    """

    def __init__(
        self, corpus: Corpus, posterior: Posterior, settings: dict[str, Any], story: "Story | None" = None
    ) -> None:
        self.corpus = corpus
        self.posterior = posterior
        self._settings = settings
        self._story = story

    @property
    def groups(self) -> list[str]:
        return self.corpus.groups

    @property
    def vocabulary(self) -> list[str]:
        return self.corpus.vocabulary

    @property
    def group_words(self) -> np.ndarray:
        """Each group's word distribution (ϑ): groups x words."""
        return self.posterior.distributions.group_words

    @property
    def topic_words(self) -> np.ndarray:
        """Each shared topic's word distribution (φ): topics x words."""
        return self.posterior.distributions.topic_words

    @property
    def background(self) -> np.ndarray:
        """The word distribution that all groups depart from (θ0)."""
        return self.posterior.distributions.background

    @property
    def shared_share(self) -> np.ndarray:
        """Each document's chance that a word comes from a shared topic (λ)."""
        return self.posterior.distributions.shared_share

    @property
    def sites(self) -> dict[str, dict[str, str]]:
        """For each latent site, the family of its posterior and how inference moved it."""
        return {name: {"posterior": site.family, "update": site.update} for name, site in self.posterior.sites.items()}

    @property
    def settings(self) -> dict[str, Any]:
        """The model, inference and arguments that made this fit, as plain JSON values."""
        chosen = {name: value for name, value in self._settings.items() if name != "built_in" and value is not None}
        arguments = {name: storage.describe(value) for name, value in self.posterior.arguments.items()}
        return {**chosen, "inference": self.posterior.inference, "arguments": arguments}

    @property
    def story(self) -> "Story":
        """The fitted story. A saved fit holds no code, so a user's own story has to be given to `load`."""
        model = self._settings["model"]
        missing = [name for name, value in self.posterior.arguments.items() if isinstance(value, storage.Unsaved)]
        if missing:
            raise ValueError(f"the story's argument {missing[0]} could not be saved; use load(path, {missing[0]}=...)")
        if self._story is None:
            from ..models import STORY_NAMES, get_story

            # The name comes from a file, and get_story would run a name like "file.py:name".
            if not (self._settings["built_in"] and model in STORY_NAMES):
                raise ValueError(f"this needs the code of the story {model!r}; use load(path, story=...)")
            self._story = get_story(model)
        return self._story

    @property
    def table(self) -> "Tables":
        """Labelled DataFrames, such as `fit.table.topics()`."""
        from .tables import Tables

        return Tables(self)

    @property
    def plot(self) -> "Plots":
        """Matplotlib plots, such as `fit.plot.convergence()`."""
        from .plots import Plots

        return Plots(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fit and its corpus, the documents' text included, to one file. No code is saved."""
        storage.write_fit(Path(path).expanduser(), self.corpus, self.posterior, self._settings)

    def infer(self, documents: Any, **options: Any) -> "pd.DataFrame":
        """Each new document's counted words, log-likelihood, λ and topic mixture.

        `documents` is a text, a list of texts, a `Corpus`, or anything that `read` takes, with its `options`.
        """
        from .new_documents import infer

        return infer(self, documents, options)

    def group_probabilities(self, documents: Any, **options: Any) -> "pd.DataFrame":
        """Each group's probability for each new document: documents x groups."""
        from .new_documents import group_probabilities

        return group_probabilities(self, documents, options)

    def perplexity(self, documents: Any, *, seed: int = 0, **options: Any) -> float:
        """Held-out perplexity: half of each document's words give its mixture, and the other half are scored."""
        from .new_documents import perplexity

        return perplexity(self, documents, seed, options)

    def draw(self, sites: str | Sequence[str], draws: int = 100, *, seed: int = 0) -> dict[str, np.ndarray]:
        """Draws from the guide of the named sites, or of "group_words": draws x the site's shape."""
        from .draws import draw

        return draw(self, sites, draws, seed)

    def to_arviz(self, sites: str | Sequence[str], draws: int = 100, *, seed: int = 0) -> Any:
        """Draws of the named sites as an ArviZ `DataTree`, labelled by group, word, topic and document."""
        from .draws import to_arviz

        return to_arviz(self, sites, draws, seed)

    def check(
        self, statistics: Mapping[str, Statistic] | None = None, *, replicates: int = 50, seed: int = 0
    ) -> "pd.DataFrame":
        """Posterior predictive checks: statistics of the corpus beside those of corpora drawn from the fit.

        A statistic of your own takes the sparse documents x words counts and each document's group index.
        """
        from .checks import check

        return check(self, statistics, replicates, seed)

    def explain(
        self, sentence: Sentence | str | int, group: str | None = None, *, against: str | None = None
    ) -> "Explanation":
        """Why a sentence speaks for a group, and how much of each word is background, shared topic or group.

        `sentence` is one from a comparison, its index in the corpus, or any text. The group defaults to its own.
        """
        from .._results import Explanation
        from ..summarize import explain

        chosen = sentence.index if isinstance(sentence, Sentence) else sentence
        record = explain(self.corpus, self.posterior.distributions, chosen, group, against=against)
        return Explanation._from_record(record)

    def __repr__(self) -> str:
        from ..report import fit_text

        return fit_text(self.posterior, **self._labels()).rstrip()

    def _repr_html_(self) -> str:
        from ..report import fit_fragment

        return fit_fragment(self.posterior, **self._labels())

    def _labels(self) -> dict[str, Any]:
        sizes = np.bincount(self.corpus.group_ids, minlength=len(self.groups)).tolist()
        model = self._settings["model"]
        return {"groups": self.groups, "vocabulary": self.vocabulary, "group_sizes": sizes, "model": model}


def load(path: str | PathLike[str], story: "str | Story | None" = None, **arguments: Any) -> Fit:
    """Read a saved fit. It needs none of the original files, and runs no code that the file names.

    Args:
        path: a file written by `Fit.save` or `differentia fit`.
        story: for a fit of your own story, that story. Only draws, checks and new documents need it.
        **arguments: those of the story's arguments that were neither JSON values nor arrays, and so were not saved.
    """
    corpus, posterior, settings = storage.read_fit(Path(path).expanduser())
    for name in arguments:
        if not isinstance(posterior.arguments.get(name), storage.Unsaved):
            raise ValueError(f"{name} is not an argument that {path} lacks; to change it, fit again")
    posterior = replace(posterior, arguments=posterior.arguments | arguments)
    if story is None:
        return Fit(corpus, posterior, settings)
    from ..models import get_story

    return Fit(corpus, posterior, settings, get_story(story))
