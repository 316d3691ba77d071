"""Why a sentence speaks for a group, and where the model takes each of its words to come from."""

from numbers import Integral

import numpy as np
from scipy import sparse

from ..corpus.corpus import BREAK, Corpus
from ..results.distributions import Distributions
from ..results.explanation import ExplainedWord, Explanation
from .selection.coverage import Coverage
from .selection.recipe import DEFAULT_RECIPE
from .selection.reference import MOST_USES, ReferenceModel
from .selection.standalone import standalone, standalone_in
from .statistics.arrays import ranks
from .task import make_task
from .tokens import gather

TINY = 1e-30


def explain(
    corpus: Corpus,
    distributions: Distributions,
    sentence: int | str,
    group: str | None = None,
    *,
    against: str | None = None,
    seed: int = 0,
) -> Explanation:
    """Take apart a sentence's `score` under `aspects` and `coverage`, word by word.

    `sentence` is an index among the corpus's sentences, or any text. The group defaults to the sentence's own, or
    for a text to the one that makes it likeliest.
    """
    task = make_task(corpus, distributions, against=against, seed=seed)
    text, document = _find(corpus, sentence)
    tokens, starts, ends = corpus.token_spans(text)
    if document is not None:  # in its document, a cited name is known for one
        stored = gather(corpus, np.array([sentence])).tokens[:-1]
        tokens = stored if len(stored) == len(tokens) else tokens
    is_word = tokens != BREAK
    tokens, starts, ends = tokens[is_word], starts[is_word], ends[is_word]
    counted = np.flatnonzero((tokens >= 0) & (tokens < len(corpus.vocabulary)))
    words = tokens[counted]
    if not len(words):
        raise ValueError(f"no word of {text!r} is in the vocabulary, so there is nothing to explain")
    fitted = np.maximum(distributions.group_words[:, words].astype(np.float64), TINY)
    if group is not None:
        index = corpus.group_index(group)
    else:
        index = int(np.log(fitted).sum(1).argmax() if document is None else corpus.group_ids[document])

    method = Coverage(task, DEFAULT_RECIPE)
    gains = _token_gains(method.model, index, tokens)
    log_ratios = np.log(fitted[index] / fitted[task.others(index)].mean(0))
    shares, topics = _origins(corpus, distributions, words, index, document)
    counts = sparse.csr_array(np.bincount(words, minlength=len(corpus.vocabulary))[None])
    length = len(text.split()) if document is None else task.lengths[int(sentence)]
    factors = {
        **{name: float(own[0]) for name, own in method.factors(counts, np.array([length])).items()},
        "standalone": standalone(text) if document is None else standalone_in(corpus, int(sentence)),
    }
    explained = [
        ExplainedWord(text[start:end], start, end, gain, log_ratio, background, shared, own, topic)
        for start, end, gain, log_ratio, background, shared, own, topic in zip(
            *(column.tolist() for column in (starts[counted], ends[counted], gains[counted], log_ratios, *shares)),
            topics,
            strict=True,
        )
    ]
    return Explanation(
        text=text,
        group=corpus.groups[index],
        document=None if document is None else corpus.documents.description(document)[0],
        score=float(gains.sum() * np.prod(list(factors.values()))),
        words=explained,
        other_weight=float(gains.sum() - gains[counted].sum()),
        factors=factors,
    )


def _find(corpus: Corpus, sentence: int | str) -> tuple[str, int | None]:
    if not len(corpus.sentences):
        raise ValueError("explaining needs sentences, and this corpus holds only counts")
    if isinstance(sentence, str):
        return " ".join(sentence.split()), None
    if not isinstance(sentence, Integral) or not 0 <= sentence < len(corpus.sentences):
        raise ValueError(f"the sentence must be a text or an index below {len(corpus.sentences)}, not {sentence!r}")
    return corpus.sentence_text(sentence), int(corpus.sentences.document[sentence])


def _token_gains(model: ReferenceModel, group: int, tokens: np.ndarray) -> np.ndarray:
    """Return what each token adds to an empty summary. A bigram's value is split between its two tokens."""
    uses = np.concatenate([tokens, model.ngrams.bigrams(tokens[:-1], tokens[1:])])
    earlier, gains = ranks(uses), np.zeros(len(uses))
    counted = (uses >= 0) & (earlier < MOST_USES)
    ngrams, which = np.unique(uses[counted], return_inverse=True)
    gains[counted] = model.values(group, ngrams)[which, earlier[counted]]
    halves = gains[len(tokens) :] / 2
    return gains[: len(tokens)] + np.append(halves, 0) + np.append(0, halves)


def _origins(
    corpus: Corpus, fitted: Distributions, words: np.ndarray, group: int, document: int | None
) -> tuple[np.ndarray, list[int | None]]:
    """Return the background, shared-topic and group shares (3 x words), and each word's likeliest topic."""
    by_topic = fitted.group_topics[group][:, None].astype(np.float64) * fitted.topic_words[:, words]
    shared = 0.0
    if len(by_topic):
        members = corpus.group_ids == group if document is None or corpus.group_ids[document] != group else document
        shared = float(np.mean(fitted.shared_share[members]))
    own = fitted.group_words[group, words].astype(np.float64)
    usual = np.minimum(own, fitted.background[words])
    parts = np.stack([(1 - shared) * usual + TINY, shared * by_topic.sum(0), (1 - shared) * (own - usual)])
    return parts / parts.sum(0), by_topic.argmax(0).tolist() if len(by_topic) else [None] * len(words)
