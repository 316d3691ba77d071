"""What the comparison page's script needs, cut to a size that can be sent by mail.

The data is `{"groups": names, "sizes": documents a group, "words": [...], "sentences": [...]}`. A sentence is
`[group index, text, citation, link]`, and serves several words. A word has its `text`, its `quotes` (each
`[sentence index, start, end, start, end, ...]`, in code points), the figures under which groups have it `listed`, its
`forms` with their uses by group if it has several and, unless they were cut, `rates` (per 10,000 words, with half a use
in place of none), `errors` (of the log rate), `documents` and `uses`, with one value a group. `held` says which fields
the rates hold equal, and `unmatched` lists the groups that use a word only in documents which that leaves out.
"""

import json
from collections import Counter
from typing import Any

import numpy as np

from ..results.comparison import Comparison, Sentence
from . import wording
from .escaping import plain


def word_links(comparison: Comparison) -> dict[str, int]:
    """Each word's index in the data: the listed words by rank, then the rest of the plot's."""
    lists = [cell.words for row in comparison.aspects for cell in row.cells]
    lists += [group.words for group in comparison.groups]
    ranked = sorted(((rank, entry.word) for words in lists for rank, entry in enumerate(words)), key=lambda x: x[0])
    words = [word.lower() for _, word in ranked] + [entry.word for entry in comparison.common.words]
    words += comparison.rates.words if comparison.rates else []
    known = {*comparison.contexts, *(comparison.rates.words if comparison.rates else [])}
    return {word: index for index, word in enumerate(dict.fromkeys(word for word in words if word in known))}


def page_data(comparison: Comparison, links: dict[str, int], budget: int) -> str:
    """JSON that is safe inside a script element. Rates, then quotes, are added until `budget` bytes are spent."""
    words: dict[str, dict[str, Any]] = {word: {"text": plain(word), "quotes": []} for word in links}
    for index, group in enumerate(comparison.groups):
        for entry in (entry for entry in group.words if entry.word in words):
            words[entry.word].setdefault("listed", {})[index] = wording.figures(entry)
    data: dict[str, Any] = {
        "groups": [plain(group.name) for group in comparison.groups],
        "sizes": [group.documents for group in comparison.groups],
        "held": plain(wording.design_scope({"adjust": comparison.settings.get("adjust")})),
        "words": list(words.values()),
        "sentences": [],
    }
    budget -= _size(data)
    budget -= _add_rates(comparison, words, budget // 2)
    data["sentences"] = _add_quotes(comparison, words, budget)
    return _encode(data)


def _add_rates(comparison: Comparison, words: dict[str, dict[str, Any]], budget: int) -> int:
    table = comparison.rates
    if table is None:
        return 0
    columns = {word: column for column, word in enumerate(table.words)}
    spent = 0
    for word in filter(columns.__contains__, words):
        column = columns[word]
        figures = {
            "rates": [float(f"{rate * 10_000:.3g}") for rate in table.rates[:, column].tolist()],
            "errors": [round(error, 2) for error in table.errors[:, column].tolist()],
            "documents": table.documents[:, column].astype(int).tolist(),
        }
        if table.uses is not None and table.counted is not None:
            figures["uses"] = table.uses[:, column].tolist()
            if unmatched := np.flatnonzero((table.uses[:, column] > 0) & (table.counted[:, column] == 0)).tolist():
                figures["unmatched"] = unmatched
        if set(forms := comparison.forms.get(word, {})) - {word}:
            figures["forms"] = {plain(form): uses for form, uses in forms.items()}
        size = _size(figures)
        if spent + size > budget:
            break
        spent += size
        words[word] |= figures
    return spent


def _add_quotes(comparison: Comparison, words: dict[str, dict[str, Any]], budget: int) -> list[list[Any]]:
    """Every word gets a quote from a group that lists it before any word gets more. Returns their sentences."""
    group_ids = {group.name: index for index, group in enumerate(comparison.groups)}
    listed = {(group.name, entry.word) for group in comparison.groups for entry in group.words}
    queue = []
    for word in words:
        seen: Counter[str] = Counter()
        sentences = sorted(comparison.contexts.get(word, []), key=lambda quote: (quote.group, word) not in listed)
        for place, sentence in enumerate(sentences):
            queue.append((seen[sentence.group], place, word, sentence))
            seen[sentence.group] += 1
    places: dict[tuple[Any, ...], int] = {}
    for _, _, word, sentence in sorted(queue, key=lambda entry: entry[:2]):
        cited = group_ids[sentence.group], plain(sentence.text), plain(wording.citation(sentence))
        key = (*cited, wording.doi_link(sentence))
        quote = [places.get(key, len(places)), *_edges(sentence, word)]
        budget -= _size(quote) + 1 + (0 if key in places else _size(key) + 1)
        if budget < 0:
            break
        places[key] = quote[0]
        words[word]["quotes"].append(quote)
    return list(map(list, places))


def _edges(sentence: Sentence, word: str) -> list[int]:
    """Where the word starts and ends in the text as it is shown."""
    edges = (edge for mark in sentence.marks if mark.word == word for edge in (mark.start, mark.end))
    return [len(plain(sentence.text[:edge])) for edge in edges]


def _encode(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _size(value: Any) -> int:
    return len(_encode(value).encode())
