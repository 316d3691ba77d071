"""Find the words that a sentence does not assert, because they stand under a condition or a denial."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from .differences import DisputedWords
from .lexicon import base_form, word_class
from .text import REACH, AnalyzedSentence, Token

SAME_CLAUSE = 0.6  # the share of a clause's keywords that another sentence needs to state it


class Unasserted(NamedTuple):
    """Words that are supposed or denied, and the words that make them so. Both are indices in the sentence."""

    kind: Literal["condition", "negation"]
    governor: list[int]
    words: range
    is_main: bool = False  # the main clause of a conditional


def find_unasserted(sentences: Sequence[AnalyzedSentence]) -> DisputedWords:
    """Return the words by which some of these sentences only suppose or deny what another states as fact."""
    stating = {one.wording: one for one in sentences if "?" not in one.text and not any(map(_is_hedge, one.words))}
    disputed: DisputedWords = {}
    for position, sentence in enumerate(sentences):
        for scope in unasserted(sentence):
            if any(_states(other, sentence, scope) for other in stating.values()):
                disputed.setdefault(scope.kind, [set() for _ in sentences])[position].update(scope.governor)
    return disputed


def unasserted(sentence: AnalyzedSentence) -> Iterator[Unasserted]:
    """Yield the clauses after "until", "denied that", "no evidence that" and the like, in an English sentence.

    The main clause of an "if" or "unless" is yielded too, since it holds only under that condition.
    """
    texts = [word.text for word in sentence.words] if sentence.is_english else []
    for index, text in enumerate(texts):
        following = texts[index + 1 : index + 1 + REACH]
        if text in ("provided", "providing", "assuming") and following[:1] != ["that"] or text == "except":
            continue
        if text == "until" and not _is_forecast(sentence):  # "they fought until both were tired" asserts both
            continue
        if text in word_class("condition") and texts[index - 1 : index] not in (["as"], ["even"]):
            clause = _clause_after(sentence, index)
            yield Unasserted("condition", [index], clause)
            if text not in ("until", "whether") and _is_forecast(sentence):
                main = range(index) if index > 1 else range(clause.stop, len(texts))
                yield Unasserted("condition", [index], main, is_main=True)
        elif text in word_class("denial") and "that" in following and not _is_negated(sentence, index):
            yield Unasserted("negation", [index], _clause_after(sentence, index))
        elif _is_attitude(text) and _is_negated(sentence, index) and _takes_clause(text, following):
            governor = [i for i in range(max(index - REACH, 0), index) if sentence.words[i].kind == "negation"]
            yield Unasserted("negation", governor, _clause_after(sentence, index))


def _states(other: AnalyzedSentence, sentence: AnalyzedSentence, scope: Unasserted) -> bool:
    """Whether `other` states the clause in this scope, and that clause is most of what the two sentences share."""
    clause = [sentence.words[index] for index in scope.words if sentence.words[index].is_keyword]
    inside, shared = sum(map(other.has, clause)), sum(map(other.has, sentence.keywords))
    if inside < max(2, SAME_CLAUSE * len(clause)) or 2 * inside <= shared:
        return False
    if scope.is_main:
        return inside >= SAME_CLAUSE * len(other.keywords)
    # "Until the bridge is mended" does not contradict "the bridge will be mended".
    return scope.kind == "negation" or not _is_forecast(other)


def _is_hedge(word: Token) -> bool:
    return word.kind == "negation" or word.text in word_class("condition", "denial")


def _is_forecast(sentence: AnalyzedSentence) -> bool:
    return any(word.text in word_class("modal", "forecast") for word in sentence.words)


def _is_attitude(text: str) -> bool:
    return not word_class("attitude").isdisjoint([base_form(text), text.removesuffix("ed"), text.removesuffix("d")])


def _takes_clause(text: str, following: list[str]) -> bool:
    return "that" in following or text in ("think", "believe")


def _is_negated(sentence: AnalyzedSentence, index: int) -> bool:
    start = max(index - REACH, 0)
    start = max(i for i in range(start, index + 1) if i == start or _opens_clause(sentence, i))
    return any(word.kind == "negation" for word in sentence.words[start:index])


def _opens_clause(sentence: AnalyzedSentence, index: int) -> bool:
    return sentence.words[index].text == "but" or sentence.follows_punctuation(index)


def _clause_after(sentence: AnalyzedSentence, index: int) -> range:
    size = len(sentence.words)
    return range(index + 1, next((i for i in range(index + 2, size) if _opens_clause(sentence, i)), size))
