"""The aspect of every sentence of a corpus, under a fitted story."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...corpus.corpus import Corpus
from ...models import AspectChain, Story
from ...models.core.sentences import SECTIONS
from ...models.core.story import arguments_of
from ...results.aspects import SentenceAspects
from ...results.posterior import Posterior
from ..analysis.handlers import Parameters, run
from ..data import Batcher, pieces
from ..likelihoods.chain import expect
from ..runtime import isolated

_DOCUMENTS_AT_ONCE = 8192
_LEAST_BODY = 40  # sentences under other headings; an abstract with labels has fewer


def sentence_aspects(story: Story, posterior: Posterior, corpus: Corpus, *, training: Corpus) -> SentenceAspects | None:
    """Forward-backward with the corpus's sites at their posterior means. None if the story has no aspects."""

    def mean(name: str, fn: Any) -> Tensor | None:
        site = posterior.sites[name]
        return None if site.local else torch.tensor(site.mean, dtype=torch.get_default_dtype())

    chances, restates = [], []
    with isolated(0) as runtime, torch.no_grad():
        batcher, parameters = Batcher(training, runtime.device), Parameters()
        for name, value in posterior.parameters.items():
            parameters.assign(name, torch.tensor(value, dtype=torch.get_default_dtype()))
        for documents in pieces(range(corpus.counts.shape[0]), _DOCUMENTS_AT_ONCE):
            data = batcher.batch(documents, corpus=corpus)
            sites, _ = run(story.model, data, arguments_of(story.model, posterior.arguments), parameters, mean)
            chain = next((site.fn for site in sites.values() if isinstance(site.fn, AspectChain)), None)
            if chain is None:
                return None
            chances.append(expect(chain).chances.float().numpy())
            restates.append(_restates(chain, chances[-1]))
    assert chain is not None
    cues = (corpus.sentence_counts() > 0) @ (chain.roles.word_cues.T > 0).astype(np.int16)
    names, rows = [role.name for role in chain.roles.roles], [role.row for role in chain.roles.roles]
    group_words, is_rhetorical = posterior.distributions.group_words, chain.roles.are_rhetorical
    return SentenceAspects(
        names, rows, np.concatenate(chances), cues, np.concatenate(restates), is_rhetorical, group_words
    )


def _restates(chain: AspectChain, chances: np.ndarray) -> np.ndarray:
    text = chain.sentences
    is_frame = np.isin(text.sections, [SECTIONS.index(kind) for kind in ("none", "abstract", "conclusion")])
    concludes = np.array([role.name == "conclusion" for role in chain.roles.roles])[chances.argmax(1)]
    return (is_frame | concludes) & (np.bincount(text.documents, ~is_frame)[text.documents] >= _LEAST_BODY)
