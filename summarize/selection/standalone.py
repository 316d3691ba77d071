"""Can a sentence be read away from its document? The word cues are English; the rest hold in any language."""

import re
from collections.abc import Callable

from ...corpus.corpus import Corpus

# What a sign of dependence on the context multiplies a sentence's quality by.
DANGLING = 0.01  # it cannot be read alone
FLAWED = 0.3  # it is hard to read alone
BLEMISHED = 0.7

_LINKS = (
    "this|these|that|those|such|it|its|they|their|them|he|she|his|her|here|both|either|neither|another|others?",
    "each of|all of|one is|which|because|and|but|or|nor|so|yet|then|thus|hence|therefore|however|also|again|still",
    "moreover|further(?:more)?|besides|additionally|instead|rather|otherwise|nevertheless|nonetheless|meanwhile",
    "consequently|accordingly|conversely|alternatively|similarly|likewise|indeed|specifically|namely|plus|anyway",
    "first(?:ly)?,|second(?:ly)?|third(?:ly)?|fourth|next|last(?:ly)?|finally|now|later|afterwards|subsequently",
    "analogously|correspondingly|unfortunately|particularly,|more (?:specifically|precisely|importantly)",
    "note|notice|recall|consider|let|suppose|see|at the same time|to do so|to this end|based on that",
    "in (?:addition|contrast|particular|other words|fact|turn|doing so|comparison|the (?:first|second|next))",
    "for (?:example|instance)|on the (?:other hand|contrary|one hand)|by contrast|as (?:a result|such|an example)",
    "the (?:latter|former|first|second|third|last|other|same|two|result is|resulting|rest|remainder|reason)",
)
_OPENS_ON_A_LINK = re.compile(rf"\W*(?:{'|'.join(_LINKS)})(?![\w-])", re.IGNORECASE)
_NAMES_ITSELF = re.compile(r"this (?:paper|work|article|study|report|survey|review)\b", re.IGNORECASE)
_POINTS_AT_THE_PAGE = re.compile(
    r"\b(?:tab(?:le)?|fig(?:ure)?|(?:sub)?sec(?:tion)?|eqn?|equation|formula|example|appendix|chapter|algorithm"
    r"|step|theorem|lemma|footnote|column|row|line|page)s?(?:\.? ?\(?\d|\.? (?-i:[IVX]+|[A-H])\b)"
    r"|\b(?:this|next|previous|last|preceding) (?:(?:sub)?section|chapter|table|figure|example)"
    r"|\b(?:the (?:following|above|latter|former)|as follows|aforementioned|et al\.$)"
    r"|\b(?:shown|described|discussed|mentioned|given|listed|noted|defined|outlined|presented|explained|see)"
    r" (?:above|below|earlier|before|later)"
    r"|\((?:\d{1,2}[a-z]?|[a-h]|[ivx]{1,3})\)|(?:^| )(?:\d|[a-h]|[ivx]{1,3})\)|§",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\b(?:these|this(?! (?:paper|work|article|study|report|survey)\b)|such(?! as\b| that\b)|also|then|however"
    r"|therefore|thus|respectively|furthermore|the proposed|the same"
    r"|(?:in|of|for) (?:that|those)\b(?! (?:it|the|a|an|they|we)\b))\b",
    re.IGNORECASE,
)
_DAMAGED = re.compile(
    r"[\ufffd\u00ad\\{}|=<>~^_*@#•…]|https?:|www\.|\?.*\w|\w- \w|[a-z]{2}[.,]?\d{1,2}\b|[a-z]{2}[.!][A-Za-z][a-z]"
    r"|\b(?:the|an?|of|and|that)\.(?: |$)| [,.;]|\.\.|^\W*\d"
)
_CITES = re.compile(r"\b(?:19|20)\d\d[a-z]?[);\]]|\[\d+[\],]|\bet al\b")
_YEAR_ALONE = re.compile(r"\(?(?:19|20)\d\d[a-z]?\)?\.")
_VENUE = re.compile(r"(?:In:? )?Proc(?:eedings\b|\.)")

_OPENS_A_CLAIM = re.compile(
    r"(?:(?:however|unfortunately|here|taken together|together|collectively|overall),? )?"
    r"(?:(?:these|this|our) (?:\w+ )?(?:results|findings|data|observations|studies|study) (?:\w+ ){1,3}that "
    r"|this (?:paper|work|article|study) )|(?:however|unfortunately|here),? (?!(?:it|its|they|their|both)\b)",
    re.IGNORECASE,
)
_IN_THE_MIDDLE = re.compile(  # of an argument or a table
    r"\b(?:the (?:two|three|four|other|first|second|last|best|full|resulting)|both (?:models|cases|tasks|methods)"
    r"|as (?:expected|shown|can be seen)|(?:we|one) can (?:see|observe|find)|it can be (?:seen|observed)|again|still"
    r"|further|another|earlier|above|below|bold\w*|similar(?:ly)?|several other|we (?:first|then)"
    r"|sections?|these|this(?! (?:paper|work|article|study))"
    r"|the (?:\d+|various|same|goal|rest)|our (?:first|second|third|last)|explanation|(?:just|now) \w+|for each"
    r"|(?:is|are) (?:also )?(?:shown|given|listed|presented))\b",
    re.IGNORECASE,
)
_NEEDS_THE_LAST = re.compile(
    r"^(?:shows|presents|summarizes|lists|reports|each|for both|looking at|\w+ing (?:this|these|that)"
    r"|the (?:methods?|models?|systems?|data ?sets?|corpus|approach(?:es)?|algorithm) (?!of|for|that|used|we)"
    r"|these (?:two|three) |we (?:first |now |then )?(?:detail|describe|discuss|list|give|show (?:an?|some|the)) )"
    r"|\b(?:of|in|for|from|with|to) (?:that|those) (?!(?:of|in|for|which|who|with|from)\b)"
    r"|\bthe (?:\d+|two|three) (?:different|other)\b|\b(?:tackle|address|solve|overcome) the (?:problem|issue)s?,",
    re.IGNORECASE,
)
_TAKES_AS_KNOWN = re.compile(  # a pronoun before any noun, or "the" thing that only an earlier sentence can have named
    r"^(?:We \w+ (?:it|them)|(?:To|In order to) [^,]*, they|Obviously|Interestingly|Surprisingly)\b"
    r"|^(?:However, t|T)he (?!(?:\w+ )?(?:results?|findings|experiments?|analys[ei]s|data|present)\b)"
    r"(?:(?!(?:of|for|in|that|which|we|used|to)\b)[a-z-]+ ){1,3}(?:is|are|was|were|has|have|can|[a-z]+ed) "
    r"|\bsuch an? (?!way)|\b[Ww]e (?:now|instead) |\bthe remaining\b|\bthroughout[,.]"
    r"|\bboth (?:subjects|sets|systems)\b"
)
_HAS_A_GAP = re.compile(  # where a citation or a pointer to a table was taken out, or a table's row has run in
    r"\b(?:in|of|by|as|from|than|with)(?:\.$|,)|\b(?:by|of|in) (?:for|of|in(?! vi| si)|and(?! large| out))\s"
    r"|(?:[a-z]{4}|%)\. [a-z]+s |(?:\d\.\d+ ){3}|\b[Tt]he (?:figure|table|plot|examples?) (?:show|reveal|illustrate)"
)
_LEAST_WORDS = 10  # a shorter sentence mostly depends on its neighbours

_CUES = ((_POINTS_AT_THE_PAGE, DANGLING), (_DAMAGED, BLEMISHED**2), (_POINTS_BACK, BLEMISHED), (_CITES, BLEMISHED))


def standalone(text: str) -> float:
    """Return 1 for a self-contained sentence, falling towards 0 with each sign that it depends on its context."""
    value = FLAWED if _NAMES_ITSELF.match(text) else DANGLING if _OPENS_ON_A_LINK.match(text) else 1.0
    for cue, factor in _CUES:
        if cue.search(text):
            value *= factor
    if text.count("(") != text.count(")") or text.count('"') % 2 or text[:1].islower():
        value *= FLAWED
    if text.rstrip("\"”’') ").endswith(("?", ":", ";", ",")):
        value *= FLAWED
    return value


def quotable(text: str) -> float:
    """`standalone` for a quote whose aspect and source are shown, so that it may open as a claim in a paper does."""
    claim = _OPENS_A_CLAIM.sub("A ", text, count=1)
    if _NEEDS_THE_LAST.search(text) or _HAS_A_GAP.search(text):
        return DANGLING
    flaws = bool(_IN_THE_MIDDLE.search(claim)) + (len(_CITES.findall(claim)) > 3)
    flaws += (len(text.split()) < _LEAST_WORDS) + bool(_TAKES_AS_KNOWN.search(text))
    return standalone(claim) * FLAWED**flaws


def standalone_in(corpus: Corpus, row: int, judge: Callable[[str], float] = standalone) -> float:
    """`standalone` for a sentence of the corpus. A title in a stray reference is known only by its neighbours."""
    owners = corpus.sentences.document
    for other, cue in ((row - 1, _YEAR_ALONE.fullmatch), (row + 1, _VENUE.match)):
        if 0 <= other < len(owners) and owners[other] == owners[row] and cue(corpus.sentence_text(other)):
            return DANGLING
    return judge(corpus.sentence_text(row))
