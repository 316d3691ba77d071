"""From a stream of documents to a corpus."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

import numpy as np

from ..documents import Document, Skipped
from ..errors import InputError
from ..options import ReadOptions
from ..sources.aliases import field_key
from ..sources.fields import encodable, list_names
from ..sources.groups import Choice, GroupNames, grouping, label_key, searched_fields
from ..sources.stream import Sources
from ..storage.contents import Contents, Sentences, count_tokens, counts_from_parts
from ..storage.documents import Documents
from ..storage.spool import Spool
from ..text import Analyzer
from ..text.batch import analyze
from .analyse import Collector, analyzed
from .cleaning import drop_boilerplate, drop_labels
from .copies import drop_copies
from .languages import language_notices
from .notices import EXAMPLES
from .parts import offsets
from .vocabulary import UNKNOWN, WordIndex, choose_vocabulary

_MANY_GROUPS = 1000


def build(
    sources: Sources, options: ReadOptions, spool: Spool, strict: bool = True, needs_two: bool = True
) -> Contents:
    """Read, prune and count. Without `strict`, what would make a comparison impossible is a notice, not an error."""
    analyzer, groups, skipped = options.analyzer(), GroupNames(), list[Skipped]()
    collector = Collector(spool, analyzer, groups, skipped, drop=True)
    for documents, batch in analyzed(_grouped(sources, options, collector), analyzer, options.processes):
        collector.add(documents, batch)
    _check_documents(collector, sources, options, strict)
    notices = [*sources.notices, *groups.notices()]
    if not options.keep_boilerplate:
        notices += [*map(encodable, drop_boilerplate(collector)), *drop_labels(collector)]
    group_field = field_key(options.group_field or "group")
    copies = drop_copies(collector, {"group", group_field}, options.keep_duplicates)
    notices += map(encodable, copies.notices)
    if not groups.declared:
        notices += groups.lists_notice(options.group_field or "group")
    words, token_counts = list(collector.word_numbers), collector.token_counts()
    notices += language_notices(collector.parts, words, groups.names(), analyzer)
    analyzer = analyzer.with_names(collector.names())

    def passes() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        return ((part.tokens, part.lengths, part.groups) for part in collector.parts)

    limits = options.min_count, options.min_documents
    vocabulary = choose_vocabulary(words, token_counts, passes, collector.sizes(), analyzer, *limits)
    order = groups.order()
    names = list(map(groups.names().__getitem__, order))
    settings: dict[str, Any] = {
        "preset": options.preset,
        "language": analyzer.language,
        "stemmer": analyzer.stemmer,
        "min_count": vocabulary.min_count,
        "min_documents": vocabulary.min_documents,
        **options.field_settings(),
        **{name: True for name in ("keep_duplicates", "keep_boilerplate") if getattr(options, name)},
    }
    corpus = Contents(
        **_assembled(spool, collector, vocabulary.table, np.argsort(order), names, vocabulary.words),
        other_words=vocabulary.other_words,
        notices=notices,
        settings=settings,
        analyzer=analyzer,
        duplicates=copies.duplicates,
        works=copies.works,
        families=copies.families,
    )
    for problem in _problems(corpus, sources, [collector.group_losses.get(number) for number in order], needs_two):
        if strict:
            raise InputError(problem)
        notices.append(problem)
    return corpus


def build_like(corpus: Contents, sources: Sources, analyzer: Analyzer, options: ReadOptions) -> Contents:
    """Read new documents into `corpus`'s vocabulary and groups."""
    spool, groups, skipped = Spool(), GroupNames(), list[Skipped]()
    collector = Collector(spool, analyzer, groups, skipped, drop=False)
    collector.add([], analyze([], analyzer))  # so that no documents still give every array
    for documents, batch in analyzed(_labelled(sources, options, skipped), analyzer, options.processes):
        collector.add(documents, batch)
    words = list(collector.word_numbers)
    table = WordIndex(corpus.vocabulary, corpus.other_words, analyzer).table(words)
    unknown = np.flatnonzero((table[:-1] == UNKNOWN) & (collector.token_counts().ravel() > 0))
    new, position = np.unique(unknown // 2, return_inverse=True)
    table[unknown] = len(corpus.vocabulary) + len(corpus.other_words) + position
    known = {label_key(name): number for number, name in enumerate(corpus.groups)}
    numbers = np.array([known.get(label_key(name), -1) for name in groups.names()], np.int32)
    other_words = corpus.other_words + [words[i] for i in new.tolist()]
    assembled = _assembled(spool, collector, table, numbers, corpus.groups, corpus.vocabulary)
    assembled |= {"other_words": other_words, "settings": corpus.settings}
    return Contents(**assembled, notices=sources.notices, analyzer=analyzer)


def _check_documents(collector: Collector, sources: Sources, options: ReadOptions, strict: bool) -> None:
    """Refuse a source that gave no documents, or whose fields were mistaken."""
    known = f". The fields are: {list_names(sources.fields)}" if sources.fields else ""
    for name in searched_fields(options):
        if sources.fields and name not in ("id", "title", "text", *sources.fields):
            raise InputError(f"{sources.name}: no document has a field {name!r} in which to seek keywords{known}")
    if not collector.ids:
        known = known if options.group_field or options.text_field or options.ranges else ""
        raise InputError(f"{sources.name}: no usable document{_causes(collector.skipped)}{known}")
    if strict and len(collector.groups) > max(_MANY_GROUPS, len(collector.ids) / 2):
        raise InputError(
            f"{sources.name}: {len(collector.groups):,} groups for {len(collector.ids):,} documents, so "
            f"{options.group_field or 'the label'!r} names documents and not groups; choose a field that many share"
        )


def _labelled(sources: Sources, options: ReadOptions, skipped: list[Skipped]) -> Iterator[Document]:
    rule, _ = grouping(options)
    for item in sources:
        if isinstance(item, Skipped):
            skipped.append(item)
        else:
            labels = rule(item)
            yield replace(item, group=labels[0] if isinstance(labels, list) and len(labels) == 1 else None)


def _grouped(sources: Sources, options: ReadOptions, collector: Collector) -> Iterator[Document]:
    rule, named = grouping(options)
    for name in named or sources.groups:
        collector.groups.declare(name)
    for item, folder in sources.with_groups():
        labels = item if isinstance(item, Skipped) else rule(item)
        if isinstance(labels, Skipped):
            collector.skipped.append(labels)
            if folder is not None and not named:
                collector.group_losses.setdefault(collector.groups.number(folder), labels)
        elif isinstance(item, Document):
            yield from (item if label == item.group else replace(item, group=label) for label in labels)
    if isinstance(rule, Choice):
        rule.check()


def _assembled(
    spool: Spool, collector: Collector, table: np.ndarray, group_table: np.ndarray, groups: list[str], words: list[str]
) -> dict[str, Any]:
    """Give tokens and groups their final numbers, by the two tables, and count. Return fields of `Contents`."""
    parts = collector.parts
    for name in ("texts", "records"):
        for data, sizes in parts.strings(name):
            spool.append(name, data)
            spool.append_lengths(f"{name}_offsets", sizes)
    first = 0
    for part in parts:
        numbers = np.arange(first, first := first + len(part.groups), dtype=np.int32)
        spool.append("groups", part.groups)
        spool.append("document", np.repeat(numbers, part.sentences))
        spool.append_lengths("token_offsets", part.sizes)
        for name in ("start", "end", "length", "is_prose", "heading"):
            spool.append(name, getattr(part, name))
        tokens = table[part.tokens]
        counts = count_tokens(tokens, offsets(part.lengths), len(words))
        spool.append("tokens", tokens)
        spool.append("data", counts.data)
        spool.append("indices", counts.indices)
        spool.append_lengths("indptr", np.diff(counts.indptr))
    parts.discard()
    group_ids = np.append(group_table, -1).astype(np.int32)[spool.take("groups")]
    stored = {name: spool.take(name) for name in ("texts", "texts_offsets", "records", "records_offsets")}
    shape = len(group_ids), len(words)
    return {
        "counts": counts_from_parts(spool.take("data"), spool.take("indices"), spool.take("indptr"), shape),
        "group_ids": group_ids,
        "groups": groups,
        "vocabulary": words,
        "documents": Documents(stored, group_ids, groups),
        "sentences": Sentences(**{field.name: spool.take(field.name) for field in fields(Sentences)}),
        "headings": list(collector.headings),
        "skipped": [Skipped(encodable(item.source), encodable(item.reason)) for item in collector.skipped],
    }


def _problems(corpus: Contents, sources: Sources, losses: list[Skipped | None], needs_two: bool) -> Iterator[str]:
    documents = np.bincount(corpus.group_ids, minlength=len(corpus.groups))
    words = np.bincount(corpus.group_ids, np.diff(corpus.counts.indptr), minlength=len(corpus.groups))
    for name, loss, has_documents, has_words in zip(corpus.groups, losses, documents, words, strict=True):
        if not has_documents:
            cause = f"{loss.source}: {loss.reason}" if loss else f"nothing was found for it{_causes(corpus.skipped)}"
            yield f"the group {name!r} has no usable document ({cause})"
        elif not has_words:
            yield (
                f"the group {name!r} has no word left after pruning those that occur under "
                f"{corpus.settings['min_count']} times or in under {corpus.settings['min_documents']} documents; "
                "lower --min-count or --min-documents"
            )
    if len(corpus.groups) < 2 and sources.needs_groups and needs_two:
        yield (
            f"{sources.name}: only one group, {corpus.groups[0]!r}. Groups come from subfolders, several files, "
            "NAME=PATH, --group-field, --ranges or --keyword; without any, `compare` finds some in the text"
            f"{_causes(corpus.skipped)}"
        )


def _causes(skipped: list[Skipped]) -> str:
    """Return the commonest reasons for skipping, each with its first case."""
    reasons = Counter(item.reason for item in skipped).most_common(EXAMPLES)
    first = {item.reason: item.source for item in reversed(skipped)}
    cases = [f"{first[reason]}{f' and {n - 1:,} more' if n > 1 else ''}: {reason}" for reason, n in reasons]
    return f". Skipped {'; '.join(cases)}" if cases else ""
