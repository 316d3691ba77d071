"""British spelling to American, by rule.

The result is only a key under which both spellings are counted. People are shown the commonest written form, so a rule
may produce a non-word, as long as it never turns one word into another.
"""

import functools
import re

# Words in which "ise" is no suffix. Respelled, they would lose their relatives, as "revise" would "revision".
_TRUE_ISE = (
    r"[vwaou]|(?<!iti|bli|ali)c|pr|pr[eo]m|^dem|surm|advert|expert|treat|franch|parad|merchand|desp|chast|sunr|^ar|^cr"
)
_ISE = re.compile(r"(.{3,})is(e[ds]?|ers?|ing|abl[ey]|ations?|ational)")
_IS_TRUE_ISE = re.compile(rf"(?:{_TRUE_ISE})$")
_RULES = {  # the first string is what a word must contain; the search for it is much faster than the pattern
    ("lys", r"(?<=[a-z]{2})lys(e$|ed$|ing$|ers?$)"): r"lyz\1",  # not "analyses", which is mostly the noun
    ("our", r"([a-z]{2}[bdgilmnpv]|^od)our($|s$|e[dr]|ing|a[lbnt]|i[tszgc]|ful|less|hood|l?y$)"): r"\1or\2",
    ("re", r"(cent|met|lit|^tit|theat|spect|fib|calib)re(s?)$"): r"\1er\2",
    ("centr", r"centr(ed|ing)$"): r"center\1",
    ("ae", r"(?<=h)ae(?=m)|ae(?=mi[ac]|sth|tiol|diatr|dic|c[aeou]|sar|val|ont|olit)"): "e",
    ("oe", r"(^|anti|lymph|my?x?)oe(?=str|dem|soph)"): r"\1e",
    ("oe", r"(rrh|pn|^am|^f|^c)oe(?=a|ic|b|t[au]|liac)"): r"\1e",
    ("ll", r"(mode|labe|leve|trave|chann?e|counse|cance|signa|tota|fue|tunne)ll(ed|ing|[eo]rs?)$"): r"\1l\2",
    ("l", r"(enro|fulfi|disti)l(s?|ments?)$"): r"\1ll\2",
    ("gramme", r"gramme(s?)$"): r"gram\1",
    ("ence", r"(defen|offen|licen)ce(s?)$"): r"\1se\2",
    ("alogue", r"alogue(s?)$"): r"alog\1",
    ("sulph", "sulph"): "sulf",
    ("leuc", "leuc(?=ocy|op)"): "leuk",
    ("ageing", "ageing"): "aging",
    ("dgement", "dgement"): "dgment",
    ("practis", "practis"): "practic",
    ("grey", "^grey$"): "gray",
    ("sceptic", "^sceptic"): "skeptic",
    ("artefact", "artefact"): "artifact",
    ("aluminium", "aluminium"): "aluminum",
}
_MAY_BE_BRITISH = re.compile(
    "is[eia]|lys[ei]|our|[tb]re|centr|[ao]e|ll[eio]|enrol|fulfil|distil|gramme|[fc]ence|alogue|sulph|leuc|geing|dgem"
    "|grey|scept|artef|alumini"
)


@functools.lru_cache(1 << 16)  # a word is spelled for the vocabulary, for its concepts and for cues
def american(word: str) -> str:
    """The American spelling of a lower-case word.

    >>> [american(word) for word in ("randomised", "tumours", "oedema", "exercise", "four")]
    ['randomized', 'tumors', 'edema', 'exercise', 'four']
    """
    if not _MAY_BE_BRITISH.search(word):
        return word
    if (found := _ISE.fullmatch(word)) and not _IS_TRUE_ISE.search(found[1]):
        word = f"{found[1]}iz{found[2]}"
    for (part, pattern), replacement in _RULES.items():
        if part in word:
            word = re.sub(pattern, replacement, word)
    return word
