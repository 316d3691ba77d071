"""Tell what publishers, databases and mail servers add to a text from what its authors say.

Both can recur word for word. But an added line speaks of the document itself (its rights, its versions, where to get
it), and authors speak of their subject.
"""

import re
from collections.abc import Callable, Sequence

# Each of these is enough. They are sought in lower case, with single spaces for all punctuation, and 0 for a number.
_PHRASES = re.compile(
    r"""\b(?:
    rights\ reserved | (?:protected\ by|subject\ to|covered\ by)\ copyright | ^copyright | creative\ commons | cc\ by
    | ^(?:\w+\ )?(?:published|reprinted|reproduced|republished|translated|downloaded|distributed|licensed|supplied)
      \ (?:by|from|with|under|in|on|online|for)
    | ^(?:communicated|edited|handled|reporting|editing|transcribed|scanned|digiti[sz]ed|powered|sponsored)\ by
    | ^(?:presented|read)\ (?:in\ part\ )?(?:at|before) | ^(?:funded|supported)\ (?:in\ part\ )?by | ^sent\ from\ my
    | ^(?:\w+\ )?(?:received|accepted|revised|submitted|posted|updated)\ (?:on\ )?(?:0|\w+\ 0) | ^contains\ 0
    | (?:trial|study|review|prospero)\ registration | registration\ (?:number|no) | clinicaltrials\ gov | ^registered
    | ^levels?\ of\ evidence | instructions\ (?:for|to)\ authors | special\ (?:issue|section|collection)
    | themed?\ (?:issue|section) | peer\ review\ under | ahead\ of\ print
    | no\ (?:liability|warranty) | on\ behalf\ of\ (?:\w+\ ){0,6}society
    | (?:conflicts?|declarations?)\ of\ (?:competing\ )?interests? | competing\ (?:financial\ )?interests?
    | nothing\ to\ (?:disclose|declare) | (?:views|opinions)\ expressed | not\ necessarily\ (?:those|reflect|represent)
    | forward\ looking\ statements | (?:video|graphical|visual|author|publisher)\ (?:s\ )?abstract
    | publisher\ s\ note
    | open\ access\ (?:article|paper) | public\ domain | terms\ (?:of\ (?:use|service)|and\ conditions)
    | privacy\ policy
    | (?:click|tap)\ here | ^(?:read|learn|find\ out)\ more
    | ^(?:sign\ up|subscribe|follow\ us|share\ (?:this|on)|like\ us)
    | ^for\ (?:more|further|additional)\ (?:information|details) | contributed\ to\ this\ (?:report|story|article)
    | supplementa\w+\ (?:material|data|information) | ^proceedings\ of
    | ^page\ 0 | ^(?:how\ )?to\ cite | ^(?:please\ )?cite\ this | jurisdictional\ claims | intended\ recipient
    | elsevier | wiley | springer | thieme | karger | informa | sage\ publications | university\ press
    | verlag | psycinfo
    | rechte\ vorbehalten | urheberrecht\w* | droits\ réservés | droit\ d\ auteur | derechos\ (?:reservados|de\ autor)
    | direitos\ (?:reservados|autorais) | diritti\ (?:sono\ )?riservati | riproduzione\ riservata
    | rechten\ voorbehouden
    | права\ защищены | prawa\ zastrzeżone | 版权 | 版權 | 転載 | 著作
    )\b""",
    re.VERBOSE,
)
# Singular forms only: "articles" and "abstracts" are what a data set or a review is made of.
_VOCABULARY = """
abstract article paper manuscript preprint postprint publication journal magazine newspaper newsletter periodical
volume vol issue edition version supplement supplementary supplemental supporting appendix material materials
chapter record entry item document content text transcript story summary copy copies copied page pages pp file pdf
html doi issn isbn citation cite cited references footnotes figures tables erratum correction corrigendum retracted
publisher publishers publishing published publish press editor editors editorial author authors reader readers
reviewer reviewers referee peer proof proofs proofread proofreading typeset typesetting copyediting copyedited
edited unedited accepted revised revision final original translation translated truncated abridged shortened cut
excerpt omitted full print printed reprint reprints reprinted reproduced reproduce reproduction republished reuse
redistribution redistributed distribution distributed download downloaded downloads online electronic digital
website web site link url available access accessed accessible subscribe subscriber subscribers subscription
purchase login archive archived repository database index indexed indexing library catalogue supplied scheme
copyright copyrighted rights licence license licensed licensee permission permissions permitted prohibited
unauthorized unauthorised commercial personal private holder owner trademark warranty liability liable disclaimer
responsibility responsible endorse endorsement opinions views accuracy errors inc ltd llc gmbh kg plc message email
mail sender recipient addressee attachment attachments confidential privileged delete notify unsubscribe please
contact visit click refer consult cookies browser javascript advertisement facebook twitter instagram linkedin
youtube podcast inbox app artikel beitrag zeitschrift ausgabe genehmigung nachdruck verlags veröffentlicht verfügbar
zusatzmaterial revue éditeur publié résumé autorisation disponible ligne artículo revista publicado resumen
autorización línea artigo resumo disponível articolo rivista pubblicato editore disponibile tijdschrift uitgever
gepubliceerd
"""
_WORDS = frozenset(_VOCABULARY.split())
# Authors who describe their data and work use some of those words too.
_RESEARCH = re.compile(
    r"\b(?:we|data ?sets?|corpus|corpora|benchmark|treebank|annotated|searched|patients|participants|code"
    r"|presents|describes|proposes|shows)\b"
)
SHARE = 1 / 3  # of a line's content words


def speaks_of_publishing(words: Sequence[str], is_content: Callable[[str], bool]) -> tuple[bool, bool]:
    """Return whether a line is about the document and not its subject, and whether it has any such word at all."""
    line, cues = " ".join(words), len(_WORDS.intersection(words))
    if _PHRASES.search(line):
        return True, True
    if _RESEARCH.search(line):
        return False, False
    content = {word for word in words if word in _WORDS or is_content(word)}
    return cues > 1 and cues >= SHARE * len(content), cues > 0
