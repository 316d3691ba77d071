"""Count each of a user's synonyms as its main name, by replacing its words."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from .tokens import has_inner_capital


def replace_synonyms(
    synonyms: Mapping[str, Sequence[str]],
    split: Callable[[str], list[str]],
    stems_of: Callable[[list[str]], list[str]],
    written: list[str],
    tokens: np.ndarray,
    opens: np.ndarray,
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """Replace the longest matches. Words match in any inflection, but an acronym only as written, or with an "s".

    Args:
        split: from a text to its written words.
        stems_of: from written words to their stems.
        tokens: indices into `written`.
        opens: the tokens that follow punctuation or open a sentence. No match crosses one.

    Returns:
        The main names' words; the new tokens, as indices into `written` and then those words; and for each new token
        the first and the last of the tokens that it stands for.
    """
    stems, added = stems_of(written), list[str]()
    by_first_word: dict[str, list[tuple[list[str], list[int]]]] = defaultdict(list)
    for name, others in synonyms.items():
        main = [len(written) + len(added) + offset for offset in range(len(split(name) or [name]))]
        added += split(name) or [name]
        for form in (name, *others):  # the name itself, in case it holds one of its synonyms
            words = split(form) or [form]
            keys = [w if has_inner_capital(w) else stem for w, stem in zip(words, stems_of(words), strict=True)]
            by_first_word[keys[0]].append((keys, main if form != name else []))
    matching = [(stem, word, word.removesuffix("s")) for word, stem in zip(written, stems, strict=True)]
    options = [
        sorted((each for key in {*keys} for each in by_first_word.get(key, ())), key=lambda each: -len(each[0]))
        for keys in matching
    ]
    new, sizes, done = list[int](), np.ones(len(tokens), int), 0
    is_replaced, last = np.zeros(len(tokens), bool), np.arange(len(tokens))
    for start in np.flatnonzero(np.array([bool(each) for each in options], bool)[tokens]).tolist():
        for keys, main in options[tokens[start]] if start >= done else ():
            end = start + len(keys)
            if end > len(tokens) or opens[start + 1 : end].any():
                continue
            if all(key in matching[token] for key, token in zip(keys, tokens[start:end].tolist(), strict=True)):
                if main:
                    sizes[start:end], is_replaced[start] = 0, True
                    sizes[start], last[start] = len(main), end - 1
                    new += main
                done = end
                break
    first = np.repeat(np.arange(len(tokens)), sizes)
    result = tokens[first]
    result[is_replaced[first]] = new
    return added, result, first, last[first]
