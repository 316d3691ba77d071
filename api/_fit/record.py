"""What a fit holds: its corpus, its posterior and its story. Its tables, plots and checks read this."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..corpus import Corpus
from ..results.posterior import Posterior
from . import storage
from .rows import Rows, fit_rows

if TYPE_CHECKING:
    from ..models import Aspects, Data, Story


class Fitted:
    def __init__(
        self,
        corpus: Corpus,
        posterior: Posterior,
        settings: dict[str, Any],
        story: "Story | None" = None,
        rows: Rows | None = None,
    ) -> None:
        self.rows = rows  # None until `fit_rows` has run
        self.corpus = corpus
        self.posterior = posterior
        self._settings = settings
        self._story = story

    def fit_rows(self, aspects: "Aspects | bool" = "auto", kinds: "str | Story | None" = None, **training: Any) -> Rows:
        """Fit the stories behind the comparison table's rows, and keep the result in `rows`.

        `compare` and `save` call this if nothing has yet. `aspects` and `kinds` are as for `compare`.
        """
        is_aspects_story = "aspects" in self.posterior.arguments and not len(self.topic_words)
        try:
            own, notices = ((self.story, self.posterior) if is_aspects_story else None), []
        except ValueError as error:
            own, notices = None, [f"The table comes from the bundled story aspects, since {error}."]
        if aspects is not False and self.posterior.document_topics is None and len(self.topic_words):
            with suppress(ValueError):  # the subjects of a minibatch fit need its story's code, which a file lacks
                self.posterior = replace(self.posterior, document_topics=self.document_topics)
        rows = fit_rows(self.corpus, aspects, kinds, own, {"seed": self._settings["seed"]} | training)
        kept = self.rows.group_probabilities if self.rows else None
        self.rows = replace(rows, notices=[*notices, *rows.notices], group_probabilities=kept)
        return self.rows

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

    @cached_property
    def document_topics(self) -> np.ndarray:
        """Each document's mixture of the shared topics (γ): documents x topics."""
        mixtures = self.posterior.document_topics
        if mixtures is None:  # minibatch and sharded fits keep nothing of size documents x topics
            from ..inference.posterior.predict import infer_documents

            mixtures = infer_documents(self.story, self.posterior, self.corpus, training=self.corpus).document_topics
        return mixtures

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

    @cached_property
    def data(self) -> "Data":
        """What the story is called with, so that `story.model(fit.data, **fit.arguments)` runs under any Pyro tool."""
        import torch

        from ..inference.data import Batcher

        return Batcher(self.corpus, torch.device("cpu"), natural_order=self.posterior.levels is not None).batch()

    @property
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments that the model was fitted with, defaults included."""
        from ..models.core.story import arguments_of

        return arguments_of(self.story.model, self.posterior.arguments)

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
