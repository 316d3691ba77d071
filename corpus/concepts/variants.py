"""The concepts that a text writes in ways that stemming does not join: "fine-tuning" and "finetuning", "PFS".

Word lists and trends count these as one. Unlike the table, they also count a concept inside a longer noun phrase.
"""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..corpus import BREAK, Corpus
from ..text.tokens import HASH_BASE, distinct
from .english import IRREGULAR_PLURALS
from .expansion import AGREEMENT
from .keyed_text import KeyedText
from .keys import hash_strings, replaced
from .naming import ConceptMentions, by_concept
from .tagging import after
from .words import ADVERB, NAME, NUMBER

_SEPARATOR = " ;\n\n "  # no phrase, and no notice of copyright, runs across it


class Variant(NamedTuple):
    """One way to write a concept."""

    key: int  # the concept's
    name: str  # the concept's, as the table would give it
    tokens: tuple[int, ...]  # as in `Corpus.sentences`
    written: str  # their commonest form
    is_short: bool  # an abbreviation
    sentences: np.ndarray  # one for each use; "CNN" is not the network in every document


def find_variants(text: KeyedText) -> list[Variant]:
    """The variants of every concept that has several."""
    mentions, keys = _mentions(text)
    written, form = mentions.forms(np.arange(len(mentions.concept)))
    is_short = mentions.is_short
    # A spelling is a concept in one written form.
    example, spelling = distinct(((mentions.concept * len(written) + form) * 2 + is_short).view(np.uint64) * HASH_BASE)
    concept, form, is_short = (each[example].tolist() for each in (mentions.concept, form, is_short))

    spellings: dict[int, dict[tuple[int, ...], list[int]]] = defaultdict(lambda: defaultdict(list))
    tokens = tokens_of(text.corpus, written)
    for number in np.argsort(-np.bincount(spelling), kind="stable").tolist():
        if (own := tokens[form[number]]) and min(own) >= 0:
            spellings[concept[number]][own].append(number)
    for forms in spellings.values():  # "rule-based" has the key of "rule", and is counted with it already
        for own in [own for own in forms if any(own[:size] in forms for size in range(1, len(own)))]:
            del forms[own]
    spellings = {concept: forms for concept, forms in spellings.items() if len(forms) > 1}

    lines, alike = _in_compounds(mentions)
    sentences = text.sentences[text.tagged.stream.sentence[np.append(mentions.line, lines)]]
    uses = split_by(np.append(spelling, spelling[alike]), sentences.astype(np.int32), len(example))
    names, _ = mentions.describe(np.array([*spellings], int))
    return [
        Variant(int(keys[own]), name, tokens, written[form[first]], is_short[first], np.concatenate(sentences))
        for (own, forms), name in zip(spellings.items(), names, strict=True)
        for tokens, numbers in forms.items()
        for first, sentences in [(numbers[0], [uses[number] for number in numbers])]
    ]


def split_by(owners: np.ndarray, values: np.ndarray, size: int) -> list[np.ndarray]:
    """The values of each of `size` owners, in order. This is a counting sort."""
    grouped = sparse.csr_array((values, (owners, np.arange(len(owners)))), (size, len(owners)))
    return [grouped.data[start:end] for start, end in pairwise(grouped.indptr.tolist())]


def tokens_of(corpus: Corpus, texts: list[str]) -> list[tuple[int, ...]]:
    """Tokenize many short texts in one call, which is far quicker than one call each."""
    if not texts:
        return []
    tokens, starts, _ = corpus.token_spans(_SEPARATOR.join(texts))
    tokens, starts = tokens[tokens != BREAK].tolist(), starts[tokens != BREAK]
    bounds = starts.searchsorted(np.cumsum([0, *(len(text) + len(_SEPARATOR) for text in texts)]))
    return [tuple(tokens[start:stop]) for start, stop in pairwise(bounds.tolist())]


def _mentions(text: KeyedText) -> tuple[ConceptMentions, np.ndarray]:
    """The mentions of all concepts that may have variants, and the concepts' keys."""
    tagged, expansions, analyzer = text.tagged, text.expansions, text.corpus.analyzer
    stream, long_keys = tagged.stream, np.array([*expansions.wordings], np.uint64)
    lemmas, in_text = [*tagged.lemmas], stream.sentence[stream.line] >= 0
    lemma_keys = stem_keys = hash_strings(lemmas)[0]
    found = [text.keys.find_all(long_keys, (expansions.is_short | expansions.may_open) & in_text)]
    if analyzer.is_english_snowball:  # whose inflections count together, so that "finetuned" goes with "fine-tuning"
        stems = (lemma if "-" in lemma else stem for lemma, stem in zip(lemmas, analyzer.stems(lemmas), strict=True))
        stem_keys = hash_strings([*stems])[0]
        numbered = np.flatnonzero((tagged.tag == NAME) & after((tagged.usual_tag == NUMBER)[stream.token]))
        wanted = np.setdiff1d(np.append(lemma_keys, text.keys(numbered, numbered + 2)), long_keys)
        # "A typical" is not "atypical", and "over all" is not "overall".
        is_word = (tagged.tag < ADVERB) & in_text
        found.append(text.keys.find_all(wanted, is_word, is_word | (tagged.tag == NUMBER) | stream.among("-")))
    first, end, key = map(np.concatenate, zip(*found, strict=True))
    example, which = distinct(key)
    keys, concept = np.unique(replaced(expansions.usual(key[example]), lemma_keys, stem_keys), return_inverse=True)
    last, concept = end - 1, concept[which]

    is_odd = tagged.is_compound | [word in IRREGULAR_PLURALS or word[-1].isdigit() for word in stream.written]
    is_odd = is_odd[stream.token[first]] | expansions.is_short[first] | (last > first)
    wording = stream.token[first] + len(stream.written) * (stream.end[last] - stream.start[first]).astype(np.int64)
    some = np.zeros(len(keys), np.int64)
    some[concept] = wording
    may_vary = (np.bincount(concept, is_odd, len(keys)) > 0) & (np.bincount(concept, wording != some[concept]) > 0)
    first, last, concept = (each[may_vary[concept]] for each in (first, last, concept))
    short_keys = replaced(np.array([*expansions.short_forms], np.uint64), lemma_keys, stem_keys).tolist()
    short_forms = by_concept(dict(zip(short_keys, expansions.short_forms.values(), strict=True)), keys)
    return ConceptMentions(tagged, expansions, concept, first, last, stream.line[first], {}, short_forms), keys


def _in_compounds(mentions: ConceptMentions) -> tuple[np.ndarray, np.ndarray]:
    """The line of each abbreviation in a compound such as "LLM-generated", and a mention that means the same.

    That is one in the same document, or else in any, if the abbreviation nearly always has one meaning.
    """
    stream, short = mentions.tagged.stream, np.flatnonzero(mentions.is_short)
    tokens, documents = stream.token[mentions.first[short]].tolist(), stream.document[mentions.line[short]].tolist()
    in_document = dict(zip(zip(tokens, documents, strict=True), short.tolist(), strict=True))
    meanings, counts = [*zip(tokens, mentions.concept[short].tolist(), strict=True)], stream.counts.tolist()
    examples = dict(zip(meanings, short.tolist(), strict=True))
    agreed = {own[0]: examples[own] for own, uses in Counter(meanings).items() if uses >= AGREEMENT * counts[own[0]]}

    known = {stream.written[token]: token for token in set(tokens)}
    compounds = (word for word in stream.written if "-" in word and not word.endswith("-based"))  # those are mentions
    inside = {word: found for word in compounds if (found := [known[p] for p in word.split("-") if p in known])}
    places = np.flatnonzero(stream.among(inside) & (stream.sentence[stream.line] >= 0))
    columns = stream.line[places], stream.token[places], stream.document[stream.line[places]]
    pairs = [
        (line, in_document.get((token, document), agreed.get(token, -1)))
        for line, compound, document in zip(*(column.tolist() for column in columns), strict=True)
        for token in inside[stream.written[compound]]
    ]
    lines, alike = np.array(pairs, int).reshape(-1, 2).T
    return lines[alike >= 0], alike[alike >= 0]
