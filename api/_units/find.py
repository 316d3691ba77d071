"""`find_units`: the facts that related documents share."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from tqdm import tqdm

from .._results import Units
from .._version import __version__
from ..corpus import Corpus, InputError, Skipped
from ..corpus.errors import check_count, unknown_option
from ..corpus.options import ReadOptions, Words
from ..corpus.text import Analyzer
from ..corpus.text.languages import LANGUAGES, likelier_language
from ..results import units as results
from ..summarize.units.assemble import TOPIC_THRESHOLD, Findings, facts_of_sentences, read_links, units_from_topics
from ..summarize.units.closest_pair import MOST_SIMILAR, closest_pair
from ..summarize.units.clusters import THRESHOLD
from ..summarize.units.collection import Collection
from ..summarize.units.pyramid import Pyramid
from ..summarize.units.redline import edited_sentences
from ..summarize.units.text import feature_matrix, term_matrix
from .sources import NamedText, read_texts

if TYPE_CHECKING:
    from ..inference.units.links import Links
    from ..models import Story

MOST_SENTENCES = 30_000  # in all documents
MOST_CHARACTERS = 20_000  # in one sentence
SECONDS_BEFORE_BAR = 2.0


def find_units(
    documents: Any,
    *,
    summaries: Any = (),
    redline: bool | None = None,
    closest: bool = False,
    language: str = "en",
    model: "str | Story | Callable[..., None] | None" = None,
    preset: str | None = None,
    topics: int | None = None,
    seed: int = 0,
    progress: bool | None = None,
    stop_words: Words | None = None,
    extra_stop_words: Words | None = None,
    encoding: str | None = None,
    text_field: str | None = None,
    sheet: str | None = None,
    **arguments: Any,
) -> Units:
    """Find the facts that related documents share, where they disagree, and what only one document says.

    >>> from differentia.examples import REPORTS
    >>> find_units(REPORTS).disagreements[0].figures
    [['Three'], ['Three'], ['Four']]

    Args:
        documents: two or more, as a list or by name in a dict; one is enough to score summaries against. Each is a
            path, a text or a list of sentences. A folder or a table gives a document for each file or record.
        summaries: texts to score by how much they state of the units, given like `documents`.
        redline: whether each document is a version of the one before it. By default their likeness decides.
        closest: keep only the two most similar documents that are not near copies, as Hennig et al. do.
        language: sets the function words, the negations and where sentences end.
        model: an edited story, as a `Story`, a function or "file.py:name". `differentia story units` prints ours.
        preset: "paper" runs LDA on sentences as Hennig et al. published it. It needs `topics`.
        topics: the paper's number of topics. The default finds the number of units itself.
        seed: for the paper's sampler. The default gives the same units for every seed.
        progress: show the progress of a long run on standard error. By default only a terminal or notebook gets it.
        stop_words, extra_stop_words, encoding, text_field, sheet: as in `read`.
        **arguments: the story's own, such as `link_rate`.
    """
    options: dict[str, Any] = {"stop_words": stop_words, "extra_stop_words": extra_stop_words, "encoding": encoding}
    options |= {"text_field": text_field, "sheet": sheet}
    _check_request(preset, topics, seed)
    _check_arguments(story := units_story(model), arguments)
    if preset and (model is not None or arguments or redline):
        raise ValueError("the paper's method has its own story and no redline; leave the preset out")
    stemmer = "porter" if preset and Analyzer(language).language == "en" else None
    analyzer = ReadOptions.of({"language": language, "stemmer": stemmer, **options}).analyzer()
    skipped: list[Skipped] = []
    texts = read_texts(documents, "document", language, skipped, options, MOST_SENTENCES)
    judged = read_texts(summaries, "summary", language, skipped, options)
    if len(texts) < (1 if judged and not closest else 2):
        given = f"only {texts[0].name} was" if texts else "none was"
        raise InputError(f"content units are what documents share, so at least two are needed; {given} given")
    if closest:
        texts = _closest(texts, analyzer, skipped)
    _check_lengths([*texts, *judged])

    settings: dict[str, Any] = {"version": __version__, "language": analyzer.language, "preset": preset}
    collection = Collection([text.sentences for text in texts], analyzer)
    if topics is None:
        edited = edited_sentences(collection, redline)
        links = _link(collection, edited, story=story, arguments=arguments, progress=_progress_bar(progress))
        found = read_links(collection, links.shared, links.whole, edited is not None or redline)
        settings |= {"model": story.name, "threshold": THRESHOLD, "learned": links.rates}
        settings |= {"arguments": {name: _plain(value) for name, value in arguments.items()}}
    else:
        units, used = _published_units(collection, analyzer, int(topics), int(seed))
        found, settings = Findings(units, [], []), settings | used
    pyramid = Pyramid(collection, found.units) if judged else None
    record = results.Units(
        units=found.units,
        documents=[text.sentences for text in texts],
        names=[text.name for text in texts],
        summaries=[pyramid.score(one.name, Collection([one.sentences], analyzer).written) for one in judged if pyramid],
        skipped=[asdict(item) for item in skipped],
        notices=_notices(collection, found, analyzer),
        settings=settings,
        own_clauses=found.own_clauses,
        redline=found.redline,
    )
    return Units._from_record(record)


def _link(collection: Collection, rows: np.ndarray | None, **options: Any) -> "Links":
    """Fit the story to these sentences, or to all. The tables of links number the sentences of the whole collection."""
    from ..inference.units.links import fit_links

    size = len(collection.sentences)
    rows = np.arange(size) if rows is None else rows
    sentences = [collection.sentences[row] for row in rows]
    texts = [sentence.text for sentence in sentences]
    links = fit_links(feature_matrix(sentences), rows.searchsorted(collection.offsets), texts=texts, **options)
    spread = sparse.eye_array(size, format="csr")[rows]
    shared, whole = (sparse.csr_array(spread.T @ table @ spread) for table in (links.shared, links.whole))
    return replace(links, shared=shared, whole=whole)


def shared_facts(corpus: Corpus, shortlist: np.ndarray) -> list[list[int]]:
    """Return the ids of the units that each of these sentences states, for the redundancy control of `compare`."""
    from ..inference.units.links import fit_links

    if not len(shortlist):
        return []
    collection = Collection([[corpus.sentence_text(index)] for index in shortlist], corpus.analyzer)
    pieces, offsets = feature_matrix(collection.sentences), np.array([0, len(shortlist)])
    links = fit_links(pieces, offsets, within=True, arguments={"order_prior": 0, "context": 0, "spread": 0})
    return facts_of_sentences(collection, links.shared)


def units_story(model: Any) -> "Story":
    """Return the bundled story, or the user's."""
    from ..models import StoryError, get_story
    from ..models.units.story import story as bundled

    if isinstance(model, str) and model != bundled.name and ".py" not in model:
        raise StoryError(f"{model!r} is no story of content units; give 'units', or your own as FILE.py:NAME")
    return bundled if model is None or model == bundled.name else get_story(model)


def _check_arguments(story: "Story", arguments: dict[str, Any]) -> None:
    """Refuse a misspelt option before the documents are read."""
    known = [*list(signature(find_units).parameters)[:-1], *story.argument_names]
    for name in [] if story.takes_any_argument else arguments.keys() - set(known):
        raise TypeError(unknown_option("find_units", name, known))


def _plain(value: Any) -> Any:
    return value if isinstance(value, int | float | str | None) else f"a {type(value).__name__}"


def _progress_bar(progress: bool | None) -> Callable[..., Any]:
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    is_shown, layout = is_watched if progress is None else progress, "Linking sentences |{bar:20}| {remaining} left"
    return partial(tqdm, bar_format=layout, disable=not is_shown, delay=SECONDS_BEFORE_BAR, leave=False, mininterval=1)


def _published_units(
    collection: Collection, analyzer: Analyzer, topics: int, seed: int
) -> tuple[list[results.Unit], dict[str, Any]]:
    from ..inference.units.gibbs import PAPER_PRIORS, PAPER_SWEEPS, sample_as_published

    counts = term_matrix((sentence.text for sentence in collection.sentences), analyzer)
    if not counts.nnz:
        raise InputError("the documents have only stop words, so there is nothing to sample")
    if topics > counts.sum():
        raise InputError(f"{topics:,} topics are more than the documents' {counts.sum():,.0f} counted words")
    sample = sample_as_published(counts, topics, seed)
    settings = {"model": "lda", "topics": topics, "topics_used": len(sample.topic_words), **PAPER_PRIORS}
    settings |= {"sweeps": PAPER_SWEEPS, "threshold": TOPIC_THRESHOLD, "seed": seed}
    return units_from_topics(collection, sample.topic_shares, sample.topic_counts), settings


def _closest(texts: list[NamedText], analyzer: Analyzer, skipped: list[Skipped]) -> list[NamedText]:
    pair = closest_pair(term_matrix((" ".join(text.sentences) for text in texts), analyzer))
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


def _check_lengths(texts: list[NamedText]) -> None:
    for text in texts:
        for number, sentence in enumerate(text.sentences, 1):
            if len(sentence) > MOST_CHARACTERS:
                raise InputError(
                    f"{text.name}: sentence {number} has {len(sentence):,} characters, and content units take at most "
                    f"{MOST_CHARACTERS:,} in one; give the text with its stops, or as a list of sentences"
                )


def _notices(collection: Collection, found: Findings, analyzer: Analyzer) -> list[str]:
    notices, size = [], len(collection.offsets) - 1
    is_unedited = all(edit.kind == "same" and not edit.moved for edit in found.redline)
    if size > 1 and all(unit.type == "unique" for unit in found.units):
        notices.append("These documents share no content unit.")
    elif size > 1 and is_unedited and all(unit.type == "copy" and unit.weight == size for unit in found.units):
        notices.append("These documents have the same sentences, word for word.")
    if collection.headings and not found.redline:  # a redline shows them
        notices.append(f"Headings are in no unit. Short lines taken for them: {collection.headings}.")
    commonest = Counter(word.text for sentence in collection.sentences for word in sentence.words).most_common(300)
    if code := likelier_language(dict(commonest), analyzer.language):
        notices.append(f"The text looks {LANGUAGES[code].title()}; if it is, give --language {code}.")
    return notices
