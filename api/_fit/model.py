"""`Fit`: a fitted story with its corpus, and all that a user asks of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._displayed import Explanation
from .._version import __version__
from ..results.comparison import Sentence
from . import storage
from .labels import document_ids, mixture_columns, site_axes
from .record import Fitted

if TYPE_CHECKING:
    import pandas as pd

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

        `documents` is a text, a list of texts, a `Corpus`, or anything that `read` takes, with its `options`.
        """
        import pandas as pd

        from ..inference.posterior.predict import infer_documents

        corpus = self.corpus.encode(documents, **options)
        found = infer_documents(self.story, self.posterior, corpus, training=self.corpus)
        columns = {
            "words": corpus.counts.sum(axis=1).astype(np.int64),
            "log_likelihood": found.log_likelihood,
            "shared_share": found.shared_share,
        }
        for name, predicted in found.responses.items():
            flat = predicted.reshape(len(predicted), -1).T
            columns |= {name if predicted.ndim == 1 else f"{name}_{i}": column for i, column in enumerate(flat)}
        return pd.DataFrame(columns | mixture_columns(found.document_topics), document_ids(corpus)).rename_axis(
            "document"
        )

    def group_probabilities(self, documents: Any, **options: Any) -> "pd.DataFrame":
        """Each group's probability for each new document: documents x groups."""
        import pandas as pd

        from ..inference.posterior.predict import group_probabilities

        corpus = self.corpus.encode(documents, **options)
        probabilities = group_probabilities(self.story, self.posterior, corpus, training=self.corpus)
        return pd.DataFrame(probabilities, document_ids(corpus), self.groups).rename_axis(
            index="document", columns="group"
        )

    def perplexity(self, documents: Any, *, seed: int = 0, **options: Any) -> float:
        """Held-out perplexity: half of each document's words give its mixture, and the other half are scored."""
        from ..evaluation.perplexity import completion_perplexity

        corpus = self.corpus.encode(documents, **options)
        return completion_perplexity(self.story, self.posterior, corpus, training=self.corpus, seed=seed)

    def draw(
        self, sites: str | Sequence[str], draws: int = 100, *, seed: int = 0, approximation: str = "guide"
    ) -> dict[str, np.ndarray]:
        """Posterior draws of the named sites, or of "group_words": draws x the site's shape.

        With the `approximation` "guide", a MAP site repeats its estimate. With "laplace" it is drawn from a Gaussian
        whose precision is the curvature of the log joint, with the words' sources, topics and mixtures summed out.
        """
        return self._draw(sites, draws, seed, approximation, scored=False)[0]

    def _draw(
        self, sites: str | Sequence[str], draws: int, seed: int, approximation: str, scored: bool
    ) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        from ..inference.posterior.draws import draw

        names = [sites] if isinstance(sites, str) else sites
        return draw(self.story, self.posterior, self.corpus, names, draws, seed, approximation, scored)

    def to_arviz(
        self,
        sites: str | Sequence[str],
        draws: int = 100,
        *,
        seed: int = 0,
        approximation: str = "guide",
        log_likelihood: bool = True,
    ) -> Any:
        """`draw` as an ArviZ `DataTree`, labelled by group, word, topic, level and document.

        With `log_likelihood`, the group of that name has each document's, given each draw of all sites.
        """
        try:
            from arviz_base import from_dict
        except ImportError as error:
            raise ImportError("to_arviz needs the arviz extra: pip install arviz-base") from error

        drawn, scores = self._draw(sites, draws, seed, approximation, log_likelihood)
        axes = {name: site_axes(self, name, values.shape[1:]) for name, values in drawn.items()}
        axes |= {name: {"document": document_ids(self.corpus)} for name in scores}
        groups = {"posterior": drawn, "log_likelihood": scores}
        tree = from_dict(
            {
                group: {name: x[np.newaxis] for name, x in found.items()} for group, found in groups.items() if found
            },  # one chain
            sample_dims=["chain", "draw"],
            dims={name: list(labels) for name, labels in axes.items()},
            coords={axis: list(values) for labels in axes.values() for axis, values in labels.items()},
        )
        tree["posterior"].attrs.update(inference_library="differentia", inference_library_version=__version__)
        return tree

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
    if story is None:
        return Fit(corpus, posterior, settings, rows=rows)
    from ..models import get_story

    return Fit(corpus, posterior, settings, get_story(story), rows)
