"""Which runs of tokens are one term: a concept in all its variants, and a phrase in all those of its parts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np

from ...corpus.concepts.parts import variants_of
from ...corpus.concepts.variants import Variant, split_by, tokens_of
from ...corpus.corpus import Corpus
from ..tokens import Phrase, occurrences

USUAL = 0.1  # of a term's uses make a form one of its usual ones
_MOST_RESPELLINGS = 8  # of one phrase


class Form(NamedTuple):
    """One way to write a term."""

    tokens: Phrase
    sentences: np.ndarray  # one for each use
    is_short: bool = False  # an abbreviation


@dataclass(eq=False)
class Term:
    """What is counted as one. Its forms are in use, the commonest first."""

    forms: list[Form]
    usual: list[Phrase]
    name: str = ""  # a concept's; other terms are named as the text writes them
    plain: str = ""  # a concept's commonest form, in lower case
    word: int | None = None  # the word of the vocabulary that it extends, whose own uses are not repeated here


class _Claim(NamedTuple):
    variant: Variant
    uses: int
    is_owned: bool


def join_terms(corpus: Corpus, phrases: Sequence[Phrase]) -> tuple[list[Term], dict[Phrase, Term]]:
    """Return the phrases and the concepts that have variants; and the concept that some tokens mostly stand for."""
    concepts = _concepts(corpus)
    wanted = {*phrases, *(variant.tokens for own in concepts for variant in own)}
    found = _sentences_with(corpus, [tokens for tokens in wanted if not _is_word(corpus, tokens)])
    word_counts = corpus.counts.sum(0).tolist()
    totals = {tokens: len(found[tokens]) if tokens in found else word_counts[tokens[0]] for tokens in wanted}

    # "Database" has no claim on "data based", nor "MAP" on "map": a concept owns only tokens that mostly mean it.
    uses: dict[Phrase, Counter[int]] = defaultdict(Counter)
    for number, own in enumerate(concepts):
        for variant in own:
            uses[variant.tokens][number] = len(variant.sentences)
    for number, own in enumerate(concepts):
        for variant in own:  # a word's other uses, as in compounds, are its own, and so are all of a main name's
            if not variant.is_short and (_is_word(corpus, variant.tokens) or not len(variant.sentences)):
                uses[variant.tokens][number] += max(totals[variant.tokens] - uses[variant.tokens].total(), 0)
    owners = {
        tokens: max(own, key=own.__getitem__)
        for tokens, own in uses.items()
        if 2 * own.total() >= totals[tokens] or _is_numbered(corpus, tokens)
    }
    terms = [
        _concept(corpus, [_Claim(v, uses[v.tokens][number], owners.get(v.tokens) == number) for v in own], found)
        for number, own in enumerate(concepts)
    ]
    meant = {tokens: terms[number] for tokens, number in owners.items()}
    size, asked = len(corpus.vocabulary), {meant.get(phrase) for phrase in phrases}
    terms = [term for term in terms if any(meant.get(form) is term for form in term.usual)]
    terms = [term for term in terms if term in asked or min(chain(*term.usual)) < size]  # not "can not"
    terms += _respelled(corpus, {phrase: found[phrase] for phrase in phrases if phrase not in meant}, meant)
    return terms, meant


def segments(tokens: Phrase, owners: Mapping[Phrase, Term], longest: int) -> Iterator[Phrase]:
    """Cut tokens into the forms of concepts, the longest first, and single tokens."""
    start = 0
    while start < len(tokens):
        ends = range(min(start + longest, len(tokens)), start + 1, -1)
        end = next((end for end in ends if tokens[start:end] in owners), start + 1)
        yield tokens[start:end]
        start = end


def _concepts(corpus: Corpus) -> list[list[Variant]]:
    """Each concept's variants, over all parts of the corpus. A user's main name is a concept, and names it."""
    if not len(corpus.sentences):
        return []
    concepts: dict[int | str, dict[Phrase, Variant]] = defaultdict(dict)
    names, nowhere = list(corpus.analyzer.synonyms), np.zeros(0, np.int32)
    main_names = {tokens: name for name, tokens in zip(names, tokens_of(corpus, names), strict=True) if tokens}
    for tokens, name in main_names.items():
        if min(tokens) >= 0:  # its synonyms have these tokens too
            concepts[name][tokens] = Variant(0, name, tokens, name, False, nowhere)
    variants = variants_of(corpus)
    named = {variant.key: main_names[variant.tokens] for variant in variants if variant.tokens in main_names}
    for variant in variants:
        if variant.tokens not in main_names:
            own = concepts[named.get(variant.key, variant.key)]
            first = next(iter(own.values()), variant)
            if earlier := own.get(variant.tokens):
                variant = earlier._replace(sentences=np.append(earlier.sentences, variant.sentences))
            own[variant.tokens] = variant._replace(name=first.name)
    return [list(own.values()) for own in concepts.values()]


def _concept(corpus: Corpus, claims: list[_Claim], found: Mapping[Phrase, np.ndarray]) -> Term:
    """A concept as a term. A spelled-out form that it owns counts wherever its tokens occur, in any inflection."""
    claims, forms, word = sorted(claims, key=lambda claim: -claim.uses), [], None
    for variant, _, is_owned in claims:
        tokens, sentences = variant.tokens, variant.sentences
        if is_owned and not variant.is_short and not _is_numbered(corpus, tokens):
            if word is None and _is_word(corpus, tokens):
                word, sentences = tokens[0], sentences[:0]
            else:
                sentences = found.get(tokens, sentences)
        forms.append(Form(tokens, sentences, variant.is_short))
    least = min(USUAL * sum(claim.uses for claim in claims), claims[0].uses)
    name, commonest = claims[0].variant.name, max(claims, key=lambda claim: claim.is_owned).variant.written
    usual = [claim.variant.tokens for claim in claims if claim.uses >= least]
    short = next((claim.variant.written for claim in claims if claim.variant.is_short and claim.uses >= least), "")
    if short and " " in name and not name.endswith(")"):  # the quotes will show the abbreviation
        name = f"{name} ({short.removesuffix('s')})"
    return Term(forms, usual, name, name if name.islower() else commonest.lower(), word)


def _respelled(corpus: Corpus, phrases: dict[Phrase, np.ndarray], owners: dict[Phrase, Term]) -> list[Term]:
    """The phrases as terms, so that "NMT system" is "neural machine translation system"."""
    alike: dict[tuple[Term | Phrase, ...], dict[Phrase, None]] = defaultdict(dict)
    for phrase in phrases:
        alike[tuple(owners.get(piece, piece) for piece in segments(phrase, owners, len(phrase)))][phrase] = None
    for pieces, forms in alike.items():
        ways = [[f for f in p.usual if owners.get(f) is p] if isinstance(p, Term) else [p] for p in pieces]
        respellings = (sum(way, ()) for way in islice(product(*ways), _MOST_RESPELLINGS))
        forms |= dict.fromkeys(form for form in respellings if form not in owners)
    found = phrases | _sentences_with(corpus, [*{*chain(*alike.values())} - phrases.keys()])
    terms = []
    for forms in alike.values():
        used = sorted((form for form in forms if len(found[form]) or form in phrases), key=lambda f: -len(found[f]))
        least = USUAL * sum(len(found[form]) for form in used)
        usual = [form for form in used if len(found[form]) >= least] or used[:1]
        terms.append(Term([Form(form, found[form]) for form in used], usual))
    return terms


def _sentences_with(corpus: Corpus, phrases: list[Phrase]) -> dict[Phrase, np.ndarray]:
    sentences, which = occurrences(corpus, np.arange(len(corpus.sentences)), phrases)
    return dict(zip(phrases, split_by(which, sentences.astype(np.int32), len(phrases)), strict=True))


def _is_word(corpus: Corpus, tokens: Phrase) -> bool:
    return len(tokens) == 1 and tokens[0] < len(corpus.vocabulary)


def _is_numbered(corpus: Corpus, tokens: Phrase) -> bool:
    """Whether a number ends the tokens. Those of "GPT-3" open "GPT-3.5" too, so only the text can tell them apart."""
    last = tokens[-1] - len(corpus.vocabulary)
    return last >= 0 and corpus.other_words[last].isdecimal()
