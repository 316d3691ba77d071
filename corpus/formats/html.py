"""HTML: a page's running text, without its navigation and other furniture."""

import re

from lxml import etree

from ..dates import find_year
from ..documents import Document
from ..errors import InputError
from ..sources.aliases import find_doi
from ..text.repairs import word_set
from .file import InputFile
from .limits import TOO_DEEP
from .papers import is_caption, paper, title_page_length
from .xml_tree import PARSER_OPTIONS, Element, TagRole, normalized, paragraphs_of, text_of

_DROPPED = word_set(
    "head script style noscript template nav header footer aside figure figcaption caption button select "
    "textarea iframe svg canvas dialog menu address label rt rp object video audio del s strike"
)
_BLOCKS = word_set(
    "p div section article main li dd dt blockquote tr td th ul ol dl hr table pre details summary center"
)
_FURNITURE = re.compile(
    r"(?:ltx_|mw-|site-|page-|c-article-|article-)?(?:nav(?:bar|box|igation|header|footer)?|menu|sidebar|footer|breadcrumbs?"
    r"|cookies?(?:-\w+)?|banner|ads?|advertisement|share|social|comments|related|toc|editsection|infobox|hatnote|caption"
    r"|references?|ref-?list|bibliography|footnotes?|note_outer|note_mark|authors?|affiliations?|byline|ack|acknowledge?ments?"
    r"|sr-only|visually-hidden|screen-reader-text|skip-link|headerlink|contentinfo|complementary|search"
    r"|doc-(?:bibliography|endnotes|footnote|noteref|toc|acknowledgments))"
)
_HIDDEN = re.compile(r"display: ?none|visibility: ?hidden")
_FORMULA_CLASSES = frozenset({"math", "katex", "mathjax", "mwe-math-element", "equation", "ltx_equation"})


def read_html(file: InputFile) -> list[Document]:
    text, path = file.text(), file.path
    parser = etree.HTMLParser(encoding="utf-8", **PARSER_OPTIONS)
    root = etree.fromstring(text.encode("utf-8", "replace"), parser) if text.strip() else None
    if root is None:
        raise InputError(f"{path}: holds no running text")
    if any("depth" in error.message.lower() for error in parser.error_log):
        raise InputError(f"{path}: {TOO_DEEP}")
    normalized(root, path)
    meta: dict[str, list[str]] = {}
    for tag in root.iter("meta"):
        meta.setdefault((tag.get("name") or tag.get("property") or "").lower(), []).append(tag.get("content") or "")

    def stated(*names: str) -> list[str]:
        return next((meta[name] for name in names if name in meta), [""])

    page = _Page(root)
    headline = text_of(page.content.find(".//h1"))
    title = stated("citation_title", "dc.title", "og:title")[0] or text_of(root.find(".//title")) or headline
    found = [part for part in paragraphs_of(page.content, page.role) if not is_caption(part.text)]
    dates = stated("citation_publication_date", "citation_date", "dc.date", "article:published_time", "date")
    document = paper(
        path,
        found[title_page_length(found) :],
        title=headline if headline and title.startswith(headline) else title,
        authors=stated("citation_author", "dc.creator", "author"),
        year=find_year(dates[0]),
        doi=find_doi(stated("citation_doi", "dc.identifier", "prism.doi")[0]),
        journal=stated("citation_journal_title", "citation_conference_title")[0],
    )
    return [document]


class _Page:
    """Knows how much text each element holds, so that a wrapper around the whole page is never dropped by its name."""

    def __init__(self, root: Element) -> None:
        self.lengths: dict[Element, int] = {}
        self.linked: dict[Element, int] = {}
        for _, element in etree.iterwalk(root):
            own = len((element.text or "").strip()) + sum(len((child.tail or "").strip()) for child in element)
            is_code = element.tag in ("script", "style", "head")
            length = self.lengths[element] = 0 if is_code else own + sum(map(self.lengths.__getitem__, element))
            is_link = element.tag == "a" and element.get("href") is not None
            self.linked[element] = length if is_link else sum(map(self.linked.__getitem__, element))
        self.content = root
        for query in ("//main | //*[@role='main']", "//article"):
            largest = max(root.xpath(query), key=self._unlinked, default=None)
            if largest is not None and self._unlinked(largest) > 0.6 * self._unlinked(self.content):
                self.content = largest

    def _unlinked(self, element: Element) -> int:
        return self.lengths[element] - self.linked[element]

    def role(self, element: Element) -> TagRole | float:
        tag = element.tag
        names = f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}".lower().split()
        if tag in ("math", "mjx-container") or _FORMULA_CLASSES.intersection(names):
            return TagRole.FORMULA
        is_hidden = "hidden" in element.attrib or _HIDDEN.search(element.get("style", ""))
        holds_abstract = tag == "header" and element.xpath(".//*[@class='abstract' or @id='abstract']")
        if is_hidden or (tag in _DROPPED and not holds_abstract):
            return TagRole.DROPPED
        if re.fullmatch(r"h[1-6]", tag):
            return int(tag[1])
        is_wrapper = self._unlinked(element) > 0.6 * self._unlinked(self.content)
        if not is_wrapper and (tag == "pre" or any(map(_FURNITURE.fullmatch, names))):
            return TagRole.DROPPED
        if tag == "table" and not (is_wrapper and element.find(".//th") is None):  # old pages are laid out in tables
            return TagRole.DROPPED
        if (tag == "sup" or tag in _BLOCKS) and self.linked[element] > 0.75 * self.lengths[element] and not is_wrapper:
            return TagRole.DROPPED
        if tag == "a" and element.text in ("#", "¶", "§", "↩"):
            return TagRole.DROPPED
        if tag == "br":
            following = element.getnext()
            doubled = following is not None and following.tag == "br" and not (element.tail or "").strip()
            return TagRole.BLOCK if doubled else TagRole.SPACE
        return TagRole.BLOCK if tag in _BLOCKS else TagRole.INLINE
