"""Results as users get them: the plain records, able to print themselves, fill a notebook cell and write a report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import report
from ._displayed import Displayed
from ._fit.labels import document_ids
from ._fit.model import Fit
from .corpus import Corpus
from .corpus.storage.outputs import replacing, write_text
from .report.plots.charts import word_differences
from .report.plots.trends import trend_curves
from .report.plots.units import units_across_documents
from .results import comparison, trends, units

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class _Reported(Displayed):
    def save_report(self: Any, path: str | PathLike[str]) -> None:
        """Write one self-contained HTML page."""
        fit = getattr(self, "fit", None)
        write_text(path, report.html_page(self, fit and fit.posterior))


@dataclass(frozen=True, repr=False)
class Comparison(_Reported, comparison.Comparison):
    """How groups differ: `groups`, `common`, `separation`, and the `fit` behind them (None for a baseline method)."""

    fit: Fit | None = field(default=None, compare=False)
    corpus: Corpus | None = field(default=None, compare=False)

    def sentence_aspects(self) -> "pd.DataFrame":
        """Every sentence in reading order: its group, document, text and aspect, or None outside all rows."""
        import pandas as pd

        corpus, rows = self.corpus, self.sentence_rows
        if corpus is None or rows is None:
            raise ValueError("this comparison has no table, so its sentences have no aspects; its notices say why")
        owners, names = corpus.sentences.document, [*self.row_names, None]
        columns = {
            "group": np.array(corpus.groups, object)[corpus.group_ids[owners]],
            "document": np.array(document_ids(corpus), object)[owners],
            "text": [corpus.sentence_text(index) for index in range(len(owners))],
            "aspect": np.array(names, object)[rows],
        }
        return pd.DataFrame(columns).rename_axis("sentence")

    def evidence(self) -> "pd.DataFrame":
        """The evidence matrix, an entry a row, and a paper's best first within each aspect.

        The columns are document, group, aspect, term, direction, probability, sentence and page. A trial's sample size
        is the term of the aspect "participants", and a paper's main finding is the sentence of the aspect "finding".
        """
        from ._matrix import entries_table

        assert self.matrix is not None
        return entries_table(self.matrix)

    def documents(self) -> "pd.DataFrame":
        """The evidence matrix, a paper a row: its id, group and citation, and a column for each aspect."""
        from ._matrix import papers_table

        assert self.matrix is not None
        return papers_table(self.matrix)

    def save_matrix(self, path: str | PathLike[str]) -> None:
        """Write the entries to a .csv file, or the table, the papers and the entries to an .xlsx workbook."""
        with replacing(path, "matrix") as file:
            file.write_bytes(report.matrix_file(self, self.documents(), self.evidence(), Path(path).suffix))

    def plot(self, group: str, *, words: int = 15, ax: "Axes | None" = None) -> "Axes":
        """A group's distinctive words with their 90% intervals."""
        return word_differences(self, group, words=words, ax=ax)


@dataclass(frozen=True, repr=False)
class Trends(_Reported, trends.Trends):
    """What is `rising`, `falling`, `new` or has `peaked` over the `periods`, and the `subjects` that do."""

    def plot(self, words: str | Sequence[str] | None = None, *, top: int = 6, ax: "Axes | None" = None) -> "Axes":
        """The curves of listed `words`, or of the `top` of a list such as "rising". By default, what moves most."""
        return trend_curves(self, words, top=top, ax=ax)


@dataclass(frozen=True, repr=False)
class Units(_Reported, units.Units):
    """The facts that documents share, and those that only one of them states."""

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Which documents state each unit."""
        return units_across_documents(self, ax=ax)
