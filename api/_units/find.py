"""`find_units`: the facts that related documents share."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from .._results import Units
from .._version import __version__
from ..corpus import Corpus, InputError, Skipped
from ..corpus.errors import check_count, suggesting_options
from ..corpus.options import ReadOptions, Words
from ..corpus.text import Analyzer
from ..corpus.text.languages import LANGUAGES, likelier_language
from ..results.units import SummaryScore, Unit
from ..summarize.units.assemble import (
    TOPIC_THRESHOLD,
    Collection,
    facts_of_sentences,
    units_from_links,
    units_from_topics,
)
from ..summarize.units.closest_pair import MOST_SIMILAR, closest_pair
from ..summarize.units.clusters import THRESHOLD
from ..summarize.units.pyramid import score_summary
from ..summarize.units.text import piece_matrix, term_matrix
from .sources import Text, read_texts

MOST_SENTENCE_PAIRS = 3_000_000  # in one pair of documents; each takes about 400 bytes
_READING_OPTIONS = ("stop_words", "extra_stop_words", "encoding", "text_field", "sheet")


@suggesting_options
def find_units(
    documents: Any,
    *,
    summaries: Any = (),
    closest: bool = False,
    language: str = "en",
    preset: str | None = None,
    topics: int | None = None,
    seed: int = 0,
    stop_words: Words | None = None,
    extra_stop_words: Words | None = None,
    encoding: str | None = None,
    text_field: str | None = None,
    sheet: str | None = None,
) -> Units:
    """Find the facts that related documents share, the words that state them, and what only one document says.

    >>> from differentia.examples import REPORTS
    >>> heaviest = find_units(REPORTS).units[0]
    >>> heaviest.weight, "barge" in heaviest.words
    (4, True)

    Args:
        documents: two or more, as a list or by name in a dict. Each is a path, a text or a list of sentences.
            A folder or a table gives a document for each file or record.
        summaries: texts to score by the weight of the units that they cover, given like `documents`.
        closest: keep only the two most similar documents that are not near copies, as Hennig et al. do.
        language: sets the function words, the negations and where sentences end.
        preset: "paper" runs LDA on sentences as Hennig et al. published it. It needs `topics`.
        topics: the paper's number of topics. The default finds the number of units itself.
        seed: for the paper's sampler. The default draws no random number.
        stop_words, extra_stop_words, encoding, text_field, sheet: as in `read`.
    """
    options = {name: value for name, value in locals().items() if name in _READING_OPTIONS and value is not None}
    _check_request(preset, topics, seed)
    stemmer = "porter" if preset and Analyzer(language).language == "en" else None
    analyzer = ReadOptions.of({"language": language, "stemmer": stemmer, **options}).analyzer()
    skipped: list[Skipped] = []
    texts = read_texts(documents, "document", language, skipped, options)
    judged = read_texts(summaries, "summary", language, skipped, options)
    if len(texts) < 2:
        given = f"only {texts[0].name} was" if texts else "none was"
        raise InputError(f"content units are what documents share, so at least two are needed; {given} given")
    if closest:
        texts = _closest(texts, analyzer, skipped)
    _check_size(texts, judged)

    collection = Collection([text.sentences for text in texts], analyzer)
    settings: dict[str, Any] = {"version": __version__, "language": analyzer.language, "preset": preset}
    if topics is None:
        units = _default_units(collection)
        settings |= {"model": "units", "threshold": THRESHOLD}
    else:
        units, used = _published_units(collection, analyzer, int(topics), int(seed))
        settings |= used
    return Units(
        units=units,
        documents=[text.sentences for text in texts],
        names=[text.name for text in texts],
        summaries=[_score(summary, units, collection, analyzer) for summary in judged],
        skipped=[asdict(item) for item in skipped],
        notices=_notices(collection, units, analyzer),
        settings=settings,
    )


def shared_facts(corpus: Corpus, shortlist: np.ndarray) -> list[list[int]]:
    """The redundancy control of `compare`: the ids of the units that each of these sentences states."""
    from ..inference.units.links import link_documents

    if not len(shortlist):
        return []
    collection = Collection([[corpus.sentence_text(index)] for index in shortlist], corpus.analyzer)
    shared, _ = link_documents(
        piece_matrix(collection.sentences), np.array([0, len(shortlist)]), [(0, 0)], order_prior=0
    )
    return facts_of_sentences(collection, shared)


def _default_units(collection: Collection) -> list[Unit]:
    from ..inference.units.links import link_documents

    return units_from_links(collection, *link_documents(piece_matrix(collection.sentences), collection.offsets))


def _published_units(
    collection: Collection, analyzer: Analyzer, topics: int, seed: int
) -> tuple[list[Unit], dict[str, Any]]:
    from ..inference.units.gibbs import PAPER_PRIORS, PAPER_SWEEPS, sample_as_published

    counts, _ = term_matrix((sentence.text for sentence in collection.sentences), analyzer)
    if not counts.nnz:
        raise InputError("the documents have only stop words, so there is nothing to sample")
    if topics > counts.sum():
        raise InputError(f"{topics:,} topics are more than the documents' {counts.sum():,.0f} counted words")
    sample = sample_as_published(counts, topics, seed)
    settings = {"model": "lda", "topics": topics, "topics_used": len(sample.topic_words), **PAPER_PRIORS}
    settings |= {"sweeps": PAPER_SWEEPS, "threshold": TOPIC_THRESHOLD, "seed": seed}
    return units_from_topics(collection, sample.topic_shares, sample.topic_counts), settings


def _score(summary: Text, units: list[Unit], collection: Collection, analyzer: Analyzer) -> SummaryScore:
    from ..inference.units.links import link_documents

    own = Collection([summary.sentences], analyzer).sentences
    size, last = len(collection.sentences), len(collection.offsets) - 1
    pieces, offsets = piece_matrix(collection.sentences + own), np.append(collection.offsets, size + len(own))
    shared, _ = link_documents(pieces, offsets, [(document, last) for document in range(last)])
    return score_summary(summary.name, own, shared[size:, :size].toarray(), units, collection)


def _closest(texts: list[Text], analyzer: Analyzer, skipped: list[Skipped]) -> list[Text]:
    pair = closest_pair(term_matrix((" ".join(text.sentences) for text in texts), analyzer)[0])
    if pair is None:
        raise InputError(f"every two of these documents are near copies (cosine above {MOST_SIMILAR})")
    first, second, cosine = pair
    reason = f"not in the closest pair, whose cosine is {cosine:.2f}"
    skipped += [Skipped(text.name, reason) for index, text in enumerate(texts) if index not in (first, second)]
    return [texts[first], texts[second]]


def _check_request(preset: str | None, topics: int | None, seed: int) -> None:
    if preset not in (None, "paper"):
        raise ValueError(f"there is no preset {preset!r}; the only one is 'paper'")
    if preset and topics is None:
        raise ValueError("the paper's method must be told its number of topics; give --topics, or leave the preset out")
    if topics is not None and not preset:
        raise ValueError("the default finds the number of units itself; leave --topics out, or add --preset paper")
    if topics is not None:
        check_count("topics", topics)
    check_count("seed", seed, least=0)


def _check_size(texts: list[Text], summaries: list[Text]) -> None:
    *others, longest = sorted(texts, key=lambda text: len(text.sentences))
    other = max([*others, *summaries], key=lambda text: len(text.sentences))
    if len(longest.sentences) * len(other.sentences) > MOST_SENTENCE_PAIRS:
        raise InputError(
            f"{longest.name} has {len(longest.sentences):,} sentences and {other.name} has {len(other.sentences):,}, "
            f"which makes more than {MOST_SENTENCE_PAIRS:,} pairs; compare them part by part"
        )


def _notices(collection: Collection, units: list[Unit], analyzer: Analyzer) -> list[str]:
    notices = []
    if all(unit.type == "unique" for unit in units):
        notices.append("These documents share no content unit.")
    elif all(unit.type == "copy" and unit.weight == len(collection.offsets) - 1 for unit in units):
        notices.append("These documents have the same sentences, word for word.")
    if collection.headings:
        notices.append(f"Headings are in no unit; short lines with no stop were taken for them: {collection.headings}.")
    commonest = Counter(text for sentence in collection.sentences for text in sentence.wording).most_common(300)
    if code := likelier_language(dict(commonest), analyzer.language):
        notices.append(f"The text looks {LANGUAGES[code].title()}; if it is, give --language {code}.")
    return notices
