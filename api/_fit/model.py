"""`Fit`: a fitted story with its corpus, and all that a user asks of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._displayed import Explanation
from ..results.comparison import Sentence
from . import storage
from .labels import document_index, mixture_columns
from .record import Fitted

if TYPE_CHECKING:
    import pandas as pd

    from ..corpus import Corpus
    from ..models import Story
    from .checks import Statistic
    from .plots import Plots
    from .tables import Tables


class Fit(Fitted):
    """A story fitted to a corpus. `differentia.fit` and `differentia.load` make one.

    Arrays are attributes, labelled DataFrames are under `table`, and plots are under `plot`.
    """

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
        """Write the fit, its table's rows and its corpus, the documents' text included. No code is saved."""
        rows = self.rows or self.fit_rows()
        storage.write_fit(Path(path).expanduser(), self.corpus, self.posterior, self._settings, rows)

    def infer(self, documents: Any, **options: Any) -> "pd.DataFrame":
        """Each new document's counted words, log-likelihood, λ, predicted responses and topic mixture.

        `documents` is a text, a list of texts, a `Corpus`, or anything that `read` takes, with its `options`. It may
        also be a matrix of counts with a column for each word of `vocabulary`, with the options `groups` and
        `metadata` of `Corpus.from_counts`. If the story indexes an argument by `batch.index`, pass the new documents'.
        """
        import pandas as pd

        from ..inference.posterior.predict import infer_documents

        corpus = self._encode(documents, options)
        found = infer_documents(self.story, self.posterior, corpus, training=self.corpus)
        columns = {
            "words": corpus.counts.sum(axis=1).astype(np.int64),
            "log_likelihood": found.log_likelihood,
            "shared_share": found.shared_share,
        }
        for name, predicted in found.predictions.items():
            flat = predicted.reshape(len(predicted), -1).T
            columns |= {name if predicted.ndim == 1 else f"{name}_{i}": column for i, column in enumerate(flat)}
        return pd.DataFrame(columns | mixture_columns(found.document_topics), document_index(corpus))

    def group_probabilities(self, documents: Any, **options: Any) -> "pd.DataFrame":
        """Each group's probability for each new document: documents x groups."""
        import pandas as pd

        from ..inference.posterior.predict import group_probabilities

        corpus = self._encode(documents, options)
        probabilities = group_probabilities(self.story, self.posterior, corpus, training=self.corpus)
        return pd.DataFrame(probabilities, document_index(corpus), self.groups).rename_axis(columns="group")

    def perplexity(self, documents: Any, *, seed: int = 0, **options: Any) -> float:
        """Held-out perplexity: half of each document's words give its mixture, and the other half are scored."""
        from ..evaluation.perplexity import completion_perplexity

        corpus = self._encode(documents, options)
        return completion_perplexity(self.story, self.posterior, corpus, training=self.corpus, seed=seed)

    def draw(
        self, sites: str | Sequence[str], draws: int = 100, *, seed: int = 0, approximation: str = "guide"
    ) -> dict[str, np.ndarray]:
        """Posterior draws of the named sites, or of "group_words": draws x the site's shape.

        With the `approximation` "guide", a MAP site repeats its estimate. With "laplace" it is drawn from a Gaussian
        whose precision is the curvature of the log joint, with the words' sources, topics and mixtures summed out.
        """
        from ..inference.posterior.draws import draw

        names = [sites] if isinstance(sites, str) else sites
        return draw(self.story, self.posterior, self.corpus, names, draws, seed, approximation)["posterior"]

    def to_arviz(
        self,
        sites: str | Sequence[str],
        draws: int = 100,
        *,
        seed: int = 0,
        approximation: str = "guide",
        log_likelihood: bool = True,
        predictive: bool | None = None,
    ) -> Any:
        """`draw` as an ArviZ `DataTree`, labelled by group, word, topic, level and document.

        With `log_likelihood`, the group of that name has each document's, given each draw of all sites. With
        `predictive`, the groups `observed_data` and `posterior_predictive` have the counts and the story's other
        observations. Counts are dense there, so by default they are left out, with a warning, past 50 million.
        """
        from .arviz import to_arviz

        names = [sites] if isinstance(sites, str) else sites
        return to_arviz(self, names, draws, seed, approximation, log_likelihood, predictive)

    def check(
        self, statistics: "Mapping[str, Statistic] | None" = None, *, replicates: int = 50, seed: int = 0
    ) -> "pd.DataFrame":
        """Posterior predictive checks: statistics of the corpus beside those of corpora drawn from the fit.

        A statistic of your own takes the sparse documents x words counts and each document's group index.
        """
        from .checks import check

        return check(self, statistics, replicates, seed)

    def explain(
        self, sentence: Sentence | str | int, group: str | None = None, *, against: str | None = None
    ) -> Explanation:
        """Why a sentence speaks for a group, and how much of each word is background, shared topic or group.

        `sentence` is one from a comparison, its index in the corpus, or any text. The group defaults to its own.
        """
        from ..summarize import explain

        chosen = sentence.index if isinstance(sentence, Sentence) else sentence
        record = explain(self.corpus, self.posterior.distributions, chosen, group, against=against)
        return Explanation._from_record(record)

    def _encode(self, documents: Any, options: dict[str, Any]) -> "Corpus":
        from .new_documents import encode

        return encode(self, documents, options)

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
    corpus, posterior, settings, rows = storage.read_fit(Path(path).expanduser())
    for name in arguments:
        if not isinstance(posterior.arguments.get(name), storage.Unsaved):
            raise ValueError(f"{name} is not an argument that {path} lacks; to change it, fit again")
    posterior = replace(posterior, arguments=posterior.arguments | arguments)
    if story is not None:
        from ..models import get_story  # which loads torch

        story = get_story(story)
    return Fit(corpus, posterior, settings, story, rows)
