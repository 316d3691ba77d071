"""Every sentence's aspect, from a quick fit of a story that has aspects: what the comparison table needs."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import torch

from ..corpus.corpus import Corpus
from ..models import Aspects, Story
from ..models.core.roles import Role, roles_of, supported_aspects
from ..models.core.row_sets import is_pattern
from ..models.core.sentences import Lexicon
from ..results.aspects import SentenceAspects
from .data import Batcher
from .fit import fit_story
from .options import FitOptions
from .posterior.aspects import sentence_aspects

# Aspects are defined by common words and need no more text than this. The table's cells count all words of all text.
MOST_TOKENS = 400_000
MOST_WORDS = (600, 3000)  # at least and at most
MOST_CELLS = 40_000  # groups x aspects x words
STEPS = 6  # after which the sentences' aspects hardly change
LEAST_SENTENCES = 30
_PRIME, _SCATTER = 1_000_003, 618_034


def find_aspects(
    story: Story, corpus: Corpus, aspects: Aspects, options: FitOptions
) -> tuple[SentenceAspects | None, list[str]]:
    """Fit a story briefly to a sample of the corpus and its commonest words, and give every sentence its aspect.

    Returns:
        The posterior over the sentences' aspects, or None if the corpus cannot support a table; and notices.
    """
    if not len(corpus.sentences):
        return None, [] if aspects == "auto" else ["There is no comparison table: these documents are only counts."]
    roles, notices = _roles(corpus, Batcher(corpus, torch.device("cpu")).lexicon, aspects)
    if not roles:
        return None, notices
    kept = _common_words(corpus, roles)
    narrow = _with_only(corpus, kept)
    sample = _sample(narrow)
    posterior = fit_story(story, sample, {"aspects": roles}, replace(options, steps=STEPS), rates=False)
    return sentence_aspects(story, posterior, narrow, training=sample, device=options.device), notices


def _roles(corpus: Corpus, lexicon: Lexicon, aspects: Aspects) -> tuple[tuple[Role, ...], list[str]]:
    """Return the roles that the corpus has enough text for, and notices."""
    roles, too_few = roles_of(aspects, lexicon), f"{lexicon.sentences:,} sentences are too few"
    if not any(role.cues for role in roles):
        supported = supported_aspects(lexicon, len(roles))
        if supported < 2:
            remedy = "--aspects can name rows by cue words"
            return (), [f"There is no comparison table: {too_few} to learn its rows. {remedy}."]
        fewer = f"The table has at most {supported} rows: {too_few} to learn {len(roles)}."
        return roles[:supported], [fewer] if supported < len(roles) else []
    if lexicon.sentences < LEAST_SENTENCES:
        return (), [f"There is no comparison table: {too_few}."]
    if roles[0].place is not None:
        unsuited = "These documents do not read like English research writing, so the table's rows may not suit them."
        return roles, [] if lexicon.is_research else [unsuited]
    notices = []
    for role in roles:
        given = aspects.get(role.name, ()) if isinstance(aspects, Mapping) else role.cues
        plain = [cue for cue in ([given] if isinstance(given, str) else given) if not is_pattern(cue)]
        if absent := [word for word in " ".join(plain).split() if not len(corpus.word_ids(word))]:
            listed = ", ".join(absent)
            notices.append(f"Cue words of the row {role.name!r} that are absent, rare or stop words: {listed}.")
    kept = tuple(role for role in roles if not role.cues or len(corpus.word_ids(role.cues)))
    return (kept if any(role.cues for role in kept) else ()), notices


def _common_words(corpus: Corpus, roles: tuple[Role, ...]) -> np.ndarray:
    """Return the cue words, and the words that most documents use."""
    users = np.bincount(corpus.counts.indices, minlength=len(corpus.vocabulary))
    users[corpus.word_ids(" ".join(role.cues for role in roles))] = users.max()
    most = int(np.clip(MOST_CELLS // (len(corpus.groups) * len(roles)), *MOST_WORDS))
    return np.sort(np.argsort(-users, kind="stable")[:most])


def _with_only(corpus: Corpus, kept: np.ndarray) -> Corpus:
    """Return the corpus with only these words in its vocabulary."""
    size, most = len(corpus.vocabulary), len(kept)
    if size == most:
        return corpus
    table = np.full(size + len(corpus.other_words) + 1, -1, np.int32)  # the last entry serves punctuation
    table[kept], table[size:-1] = np.arange(most), np.arange(most, most + len(corpus.other_words))
    return replace(
        corpus,
        counts=corpus.counts[:, kept],
        vocabulary=[corpus.vocabulary[word] for word in kept],
        sentences=replace(corpus.sentences, tokens=table[corpus.sentences.tokens]),
    )


def _sample(corpus: Corpus) -> Corpus:
    """Return whole documents, chosen by a hash of where their sentences end, so that their order does not matter."""
    text, counts = corpus.sentences, corpus.counts
    if len(text.tokens) <= MOST_TOKENS:
        return corpus
    bounds = text.document.searchsorted(np.arange(counts.shape[0] + 1))
    sizes, ends = np.diff(text.token_offsets[bounds]), np.append(0, np.cumsum(text.end, dtype=np.int64))
    order = np.argsort(np.diff(ends[bounds]) % _PRIME * _SCATTER % _PRIME, kind="stable")
    return corpus.subset(np.sort(order[: np.searchsorted(np.cumsum(sizes[order]), MOST_TOKENS) + 1]))
