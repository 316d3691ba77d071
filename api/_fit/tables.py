"""A fit as labelled DataFrames."""

import numpy as np
import pandas as pd

from ..corpus.errors import check_count
from ..summarize import word_statistics
from . import topics
from .labels import document_index, mixture_columns, site_axes
from .record import Fitted


class Tables:
    """`Fit.table`. Wherever a table has words, they are its rows."""

    def __init__(self, fit: Fitted) -> None:
        self._fit = fit
        self._words = pd.Index(fit.vocabulary, name="word")

    def group_words(self) -> pd.DataFrame:
        """Each word's probability in each group (ϑ): words x groups."""
        return pd.DataFrame(self._fit.group_words.T, self._words, pd.Index(self._fit.groups, name="group"), copy=True)

    def topic_words(self) -> pd.DataFrame:
        """Each word's probability in each shared topic (φ): words x topics."""
        return pd.DataFrame(self._fit.topic_words.T, self._words, copy=True).rename_axis(columns="topic")

    def differences(self, group: str, against: str | None = None) -> pd.DataFrame:
        """Every word in `group` against another group, or by default against the mean of all the others.

        `probability`, `probability_against` and `log_ratio` are the story's. `score`, `low`, `high`, `q_value` and
        `documents` come from the documents, and the `posterior_` columns from the story, as in a comparison. The words
        that most favour `group` come first, and those that most favour the other side last.
        """
        fit, own = self._fit, self._fit.corpus.group_index(group)
        others = [index for index in range(len(fit.groups)) if index != own]
        if against is not None:
            others = [fit.corpus.group_index(against)]
        if own in others:
            raise ValueError(f"{group!r} cannot be set against itself")
        inside, outside = fit.group_words[own], fit.group_words[others].mean(axis=0)
        tiny = np.finfo(inside.dtype).tiny
        log_ratio = np.log(np.maximum(inside, tiny)) - np.log(np.maximum(outside, tiny))
        columns = {"probability": inside, "probability_against": outside, "log_ratio": log_ratio}
        if beliefs := [b for b in fit.posterior.distributions.credible(np.c_[: len(inside)], own, others) if b]:
            columns |= {f"posterior_{name}": np.array([vars(b)[name] for b in beliefs]) for name in vars(beliefs[0])}
        observed = pd.DataFrame(map(vars, word_statistics(fit.corpus, group, against=against)))
        observed = observed.drop(columns=["word", "posterior", "directions", "evidence"])
        table = pd.DataFrame(columns).join(observed).set_axis(self._words)
        return table.iloc[np.argsort(-(inside + outside) * log_ratio, kind="stable")]

    def topics(self, words: int = 10, *, by: str = "probability") -> pd.DataFrame:
        """Each shared topic's top words, and its share of each group's shared-topic words.

        Words are ranked `by` their "probability", or by "frex": those that are both frequent in the topic and rare
        in the other topics.
        """
        fit = self._fit
        if by not in ("probability", "frex"):
            raise ValueError(f"words are ranked by 'probability' or 'frex', not {by!r}")
        table = pd.DataFrame(fit.posterior.distributions.group_topics.T, columns=fit.groups, copy=True)
        scores = topics.frex(fit.topic_words) if by == "frex" else fit.topic_words
        top = np.argsort(-scores, axis=1, kind="stable")[:, : check_count("words", words)]
        table.insert(0, "words", [", ".join(self._words[row]) for row in top], allow_duplicates=True)
        return table.rename_axis("topic")

    def passages(self, count: int = 3) -> pd.DataFrame:
        """Each topic's most typical sentences, from `count` different documents, with its `share` of the document."""
        return topics.passages(self._fit, check_count("count", count))

    def effects(self, *fields: str) -> pd.DataFrame:
        """How each topic's share of a document changes with metadata fields, or "group" (the default), fitted jointly.

        A numeric field has one row a topic: the change for one unit. Any other has a row for each level: the change
        from the first. `low` and `high` bound a 90% interval. Only the `documents` that have all the fields count.
        """
        return topics.effects(self._fit, fields or ["group"])

    def documents(self) -> pd.DataFrame:
        """Each document's group, title, counted words, λ and topic mixture (γ)."""
        fit, corpus = self._fit, self._fit.corpus
        columns = {
            "group": pd.Categorical.from_codes(corpus.group_ids, categories=fit.groups),
            "title": [corpus.documents.description(row)[1] for row in range(len(corpus.documents))],
            "words": corpus.counts.sum(axis=1).astype(np.int64),
            "shared_share": fit.shared_share,
        }
        return pd.DataFrame(columns | mixture_columns(fit.document_topics), document_index(corpus))

    def variances(self) -> pd.DataFrame:
        """The posterior mean of each deviation's variance (σ): words x groups."""
        return self.site("variances")

    def deviations(self) -> pd.DataFrame:
        """Each group's deviation from the log background (η): words x groups."""
        return self.site("deviations")

    def site(self, name: str) -> pd.DataFrame:
        """The posterior mean of any site. Its last axis gives the rows, unless it has one row a document."""
        if name not in self._fit.sites:
            raise ValueError(f"this story has no site {name!r}; its sites are {', '.join(self._fit.sites)}")
        site = self._fit.posterior.sites[name]
        if site.mean is None:
            raise ValueError(f"a minibatch or sharded fit does not keep {name}; see table.documents()")
        mean = np.atleast_1d(site.mean)
        axes = [pd.Index(labels, name=axis) for axis, labels in site_axes(self._fit, name, mean.shape).items()]
        if mean.ndim == 1:
            return pd.DataFrame({name: mean}, axes[0])
        row_axis = 0 if site.local else mean.ndim - 1
        rows = axes.pop(row_axis)
        columns = axes[0] if len(axes) == 1 else pd.MultiIndex.from_product(axes)
        return pd.DataFrame(np.moveaxis(mean, row_axis, 0).reshape(len(rows), len(columns)), rows, columns, copy=True)
