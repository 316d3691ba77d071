"""Tell what publishers, databases and mail servers add to a text from what its authors say.

Both can recur word for word. But an added line speaks of the document itself (its rights, its versions, where to get
it), and authors speak of their subject.
"""

import re
from collections.abc import Callable, Sequence

# Each of these patterns, which commas part, is enough. A line is in lower case, with single spaces for
# its punctuation and 0 for each number.
_LINES = r"""
rights reserved, (protected by|subject to|covered by) copyright, ^copyright, creative commons, cc by,
^(first |originally )?(published|reprinted|reproduced|republished) (by|from|with|under|in|on|online|for),
(may|must) not be published, ^(translated|downloaded|distributed|licensed|supplied) (by|from|under),
not for (commercial|distribution|resale),
^(communicated|edited|handled|reporting|editing|transcribed|scanned|digiti[sz]ed|powered|sponsored) by, ^sent from my,
^(presented|read) (in part )?(at|before),
^(this (study|work|research|trial|project) (was|is) )?(funded|supported) (in part )?by,
^contains 0 (tables?|figures?|references|notes|footnotes), ^page 0,
^(received|accepted|revised|submitted|posted) (on )?(0 )?(jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\w* 0,
^proceedings of, (trial|study|review|prospero) registration, registration (number|no), clinicaltrials gov,
^registered (at|on|with|in), ^levels? of evidence, instructions (for|to) authors,
(special|themed?) (issue|section|collection), peer review under, ahead of print, on behalf of (\w+ ){0,6}society,
(conflicts?|declarations?) of (competing )?interests?, version of record, online (issue|edition),
full text (is available|available|of this), competing (financial )?interests?, nothing to (disclose|declare),
(views|opinions) expressed, no (liability|warranty), not necessarily (those|reflect|represent),
forward looking statements, publisher s note, jurisdictional claims, terms (of (use|service)|and conditions),
statutory mission, privacy policy, uses? cookies, (click|tap) here, ^(read|learn|find out) more,
^(sign up|subscribe|follow us|share (this|on)|like us), ^for (more|further|additional) (information|details),
^this (story|report|post|page|record|item) (was|has been|is) (\w+ )?(updated|corrected|published|migrated|provided),
contributed to this (report|story|article), supplementa\w+ (material|data|information), ^((how )?to|please) cite,
^(photo|image) (credit|by|courtesy), education credit, intended recipient, ^was this \w+ helpful, elsevier, wiley,
springer, thieme, karger, informa, sage publications, university press, verlag, psycinfo, rechte vorbehalten,
urheberrecht\w*, droits réservés, droit d auteur, derechos (reservados|de autor), direitos (reservados|autorais),
diritti (sono )?riservati, riproduzione riservata, rechten voorbehouden, права защищены, prawa zastrzeżone, 版权, 版權,
転載, 著作
"""
_PHRASES = re.compile(r"\b(?:" + re.sub(r",\s", "|", _LINES.strip()) + r")\b")
# Singular forms only: "articles" and "abstracts" are what a data set or a review is made of.
_SPECIFIC = """
abstract article manuscript preprint postprint publication journal newsletter periodical edition supplementary
supplemental doi pdf html issn isbn citation erratum corrigendum retracted publisher publishers publishing editor
editors editorial author authors readers referee peer proofread proofreading typeset typesetting copyediting
copyedited unedited abridged excerpt reprint reprints reprinted republished redistributed redistribution subscribe
subscribers subscription archive archived repository database medline pubmed proquest ebsco jstor scopus copyright
copyrighted licence license licensee permission permissions prohibited unauthorized unauthorised trademark warranty
disclaimer funding inc ltd llc gmbh sender addressee attachments confidential unsubscribe cookies javascript
advertisement inbox podcast journalism keywords artikel beitrag zeitschrift ausgabe nachdruck verlags zusatzmaterial
revue éditeur résumé artículo revista resumen artigo resumo articolo rivista editore tijdschrift uitgever
"""
# These count only beside one of those: a tumour too has a volume, and a patient a record.
_GENERAL = """
volume vol issue version supplement supporting appendix material materials chapter record entry item document
content text transcript story summary copy copies copied page pages pp file magazine cite cited references footnotes
figures tables correction published publish press reviewed review proof proofs edited accepted acceptance revised
revision updated final original translation translated truncated shortened cut omitted full print printed reproduced
reproduce reproduction reuse distribution distributed download downloaded online electronic digital website web site
link url available access accessed open purchase login index indexed indexing library catalogue supplied provided
service rights licensed permitted commercial personal private holder owner liability responsibility endorse opinions
views accuracy errors message email mail recipient privileged delete notify please contact visit click refer consult
browser headlines reading genehmigung veröffentlicht verfügbar publié autorisation disponible ligne publicado
autorización línea disponível pubblicato disponibile gepubliceerd
paper
"""
_SPECIFIC_WORDS, _WORDS = frozenset(_SPECIFIC.split()), frozenset((_SPECIFIC + _GENERAL).split())
# Authors who describe their data and their work use such words too.
_RESEARCH = re.compile(
    r"\b(?:we|data ?sets?|corpus|corpora|benchmark|treebank|annotated|searched|collected|extracted|drawn|paired"
    r"|contains|consists|comprises|patients|participants|code|presents|describes|proposes|shows)\b"
)
SHARE = 1 / 4  # of a line's content words


def speaks_of_publishing(
    words: Sequence[str], is_sentence: bool, is_content: Callable[[str], bool]
) -> tuple[bool, bool]:
    """Return whether a line is about the document and not its subject, and whether it could continue such a line.

    Part of a sentence, such as "this article discusses", needs two cues, and continues nothing.
    """
    line, cues = " ".join(words), len(_WORDS.intersection(words))
    if _PHRASES.search(line):
        return True, True
    if _RESEARCH.search(line) or cues < (1 if is_sentence else 2):
        return False, False
    content = {word for word in words if word in _WORDS or is_content(word)}
    speaks = cues >= SHARE * len(content) and not _SPECIFIC_WORDS.isdisjoint(words)
    return speaks, speaks or is_sentence
