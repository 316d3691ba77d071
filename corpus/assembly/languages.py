"""Notice when the documents, or some group's, are not in the language that was set."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from ..errors import InputError
from ..sources.fields import list_names
from ..text import Analyzer
from ..text.batch import BREAK
from ..text.languages import LANGUAGES, WITHOUT_SPACES, likelier_language
from .parts import Part

SAMPLE_WORDS = 2000  # of each group
COMMON_WORDS = 200


def language_notices(parts: Iterable[Part], words: list[str], groups: list[str], analyzer: Analyzer) -> Iterator[str]:
    """Guess the language of each group and of the whole from a sample of their words."""
    samples = _samples(parts, words, len(groups))
    whole: Counter[str] = Counter()
    for sample in samples:
        whole.update(sample)
    unspaced = sum(count for word, count in whole.items() if WITHOUT_SPACES.match(word))
    if analyzer.tokenizer is None and unspaced > 0.3 * whole.total():
        raise InputError(
            "the text is in a script without spaces between words (Thai, Lao, Khmer or Burmese); "
            "give a function that splits a sentence into words with --tokenizer"
        )

    def language(sample: Counter[str], expected: str) -> str:
        return likelier_language(dict(sample.most_common(COMMON_WORDS)), expected) or expected

    usual, by_language = language(whole, analyzer.language), defaultdict[str, list[str]](list)
    for name, sample in zip(groups, samples, strict=True):
        by_language[LANGUAGES[language(sample, usual)].title()].append(name)
    if len(by_language) > 1:
        cases = sorted(by_language.items(), key=lambda case: len(case[1]))
        found = [f"{list_names(names[:5])}{', ...' if names[5:] else ''} in {name}" for name, names in cases]
        yield (
            f"the groups seem to be in different languages ({'; '.join(found)}), so their words differ whatever they "
            "say; translate them into one language first"
        )
    elif usual != analyzer.language:
        yield (
            f"the text looks like {LANGUAGES[usual].title()}, but stop words and stemming are set for "
            f"{LANGUAGES[analyzer.language].title()}; use --language {usual}"
        )


def _samples(parts: Iterable[Part], words: list[str], groups: int) -> list[Counter[str]]:
    """Count each group's words, at even steps through its text."""
    sizes = sum(np.bincount(part.groups, part.lengths, groups) for part in parts)
    steps, samples = (np.asarray(sizes) // SAMPLE_WORDS + 1).astype(np.int32), [Counter[str]() for _ in range(groups)]
    for part in parts:
        owners = np.repeat(part.groups, part.lengths)
        taken = (np.arange(len(owners), dtype=np.int32) % steps[owners] == 0) & (part.tokens != BREAK)
        for group, token in zip(owners[taken].tolist(), part.tokens[taken].tolist(), strict=True):
            samples[group][words[token >> 1]] += 1
    return samples
