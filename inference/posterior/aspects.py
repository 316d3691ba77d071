"""The aspect of every sentence of a corpus, under a fitted story."""

from functools import partial

import numpy as np
import torch

from ...corpus.corpus import Corpus
from ...models import RESEARCH, AspectChain, Story
from ...models.core.sentences import SECTIONS
from ...models.core.story import arguments_of
from ...results.aspects import SentenceAspects
from ...results.posterior import Posterior
from ..analysis.handlers import Parameters, run
from ..data import Batcher, pieces
from ..devices import Demand, choose_device
from ..likelihoods.chain import expect
from ..runtime import isolated

_DOCUMENTS_AT_ONCE = 8192
_LEAST_BODY = 40  # sentences under other headings; an abstract with labels has fewer


def sentence_aspects(
    story: Story, posterior: Posterior, corpus: Corpus, *, training: Corpus, device: str = "cpu"
) -> SentenceAspects | None:
    """Run forward-backward over a corpus, with the story's global sites at their posterior means.

    Args:
        story: The story that was fitted.
        posterior: Its fit to `training`.
        corpus: Any documents with the same vocabulary and groups.
        training: The documents that were fitted.
        device: Where the pass runs. "auto" chooses by the size of `corpus`, which may be far larger than `training`.

    Returns:
        The posterior over each sentence's aspect, or None if the story has no aspects.
    """
    (size, words), tokens = corpus.counts.shape, len(corpus.sentences.tokens)
    demand = Demand(size, tokens, words, len(corpus.groups), len(RESEARCH), 0, batch_size=_DOCUMENTS_AT_ONCE)
    probabilities, restates = [], []
    with isolated(0, choose_device(device, demand, "auto")) as runtime, torch.no_grad():
        batcher, parameters = Batcher(training, runtime.device), Parameters()
        tensor = partial(torch.tensor, dtype=torch.get_default_dtype(), device=runtime.device)
        means = {name: tensor(site.mean) for name, site in posterior.sites.items() if not site.local}
        for name, value in posterior.parameters.items():
            parameters.assign(name, tensor(value))
        arguments = arguments_of(story.model, posterior.arguments)
        for documents in pieces(range(size), _DOCUMENTS_AT_ONCE):
            data = batcher.batch(documents, corpus=corpus)
            sites, _ = run(story.model, data, arguments, parameters, lambda name, _: means.get(name))
            chain = next((site.fn for site in sites.values() if isinstance(site.fn, AspectChain)), None)
            if chain is None:
                return None
            probabilities.append(expect(chain).chances.float().cpu().numpy())
            restates.append(_restates(chain, probabilities[-1]))
    assert chain is not None
    roles = chain.roles.roles
    return SentenceAspects(
        names=[role.name for role in roles],
        rows=[role.row for role in roles],
        purposes=[role.purpose for role in roles],
        probabilities=np.concatenate(probabilities),
        cues=(corpus.sentence_counts() > 0) @ (chain.roles.word_cues.T > 0).astype(np.int16),
        restates=np.concatenate(restates),
    )


def _restates(chain: AspectChain, probabilities: np.ndarray) -> np.ndarray:
    """Mark the sentences of full papers that repeat what the paper's body says."""
    text = chain.sentences
    is_frame = np.isin(text.sections, [SECTIONS.index(kind) for kind in ("none", "abstract", "conclusion")])
    concludes = np.array([role.restates for role in chain.roles.roles])[probabilities.argmax(1)]
    return (is_frame | concludes) & (np.bincount(text.documents, ~is_frame)[text.documents] >= _LEAST_BODY)
