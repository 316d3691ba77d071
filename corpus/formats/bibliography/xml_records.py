"""Records in XML: PubMed's, EndNote's, and the Atom feeds in which arXiv answers."""

import re
from collections.abc import Iterator

from ...documents import Document
from ..file import InputFile
from ..xml_tree import Element, parse_xml, text_of
from .records import record

# For each root: where its records are, and where their fields are. The first path that finds anything counts.
_LAYOUTS = {
    "PubmedArticleSet": (
        "PubmedArticle | PubmedBookArticle",
        {
            "pmid": ["*/PMID", "PMID"],
            "title": [".//ArticleTitle", ".//BookTitle"],
            "abstract": [
                ".//Abstract/AbstractText",
                "(.//OtherAbstract[not(@Language) or @Language='eng'])[1]/AbstractText",
                "(.//OtherAbstract)[1]/AbstractText",
            ],
            "authors": [".//AuthorList[not(@Type='editors')]/Author"],
            "year": [".//PubDate"],
            "doi": ["*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"],
            "journal": [".//Journal/Title"],
            "keywords": [".//Keyword"],
            "mesh": [".//MeshHeading/DescriptorName"],
            "type": [".//PublicationType"],
        },
    ),
    "xml": (
        "records/record",
        {
            "title": ["titles/title"],
            "abstract": ["abstract"],
            "authors": ["contributors/authors/author"],
            "year": ["dates/year"],
            "date": ["dates/pub-dates/date"],
            "doi": ["electronic-resource-num"],
            "journal": ["periodical/full-title", "titles/secondary-title"],
            "keywords": ["keywords/keyword"],
            "type": ["ref-type/@name"],
            "label": ["label"],
            "notes": ["notes"],
            "url": ["urls/related-urls/url"],
            "file": ["urls/pdf-urls/url"],
        },
    ),
    "feed": (
        "entry",
        {
            "title": ["title"],
            "abstract": ["summary", "content"],
            "authors": ["author/name"],
            "year": ["published", "updated"],
            "doi": ["doi"],
            "journal": ["journal_ref"],
            "category": ["primary_category/@term", "category[1]/@term"],
            "keywords": ["category/@term"],
            "url": ["id"],
        },
    ),
}


def read_xml_records(file: InputFile) -> Iterator[Document]:
    text, path = file.text(), file.path
    number = 0
    for page in filter(str.strip, re.split(r"(?=<\?xml\s)", text)):  # replies are often saved one after another
        root = parse_xml(page.encode("utf-8", "replace"), path, "utf-8")
        where, layout = _LAYOUTS.get(root.tag, _LAYOUTS["xml"])
        for element in root.xpath(where):
            number += 1
            fields = {}
            for name, paths in layout.items():
                found: list[Element | str] = next(filter(None, map(element.xpath, paths)), [])
                fields[name] = ("\n\n" if name == "abstract" else "; ").join(map(_value, found))
            yield record(path, fields.get("pmid") or number, fields)


def _value(found: Element | str) -> str:
    if isinstance(found, str):
        return found
    if found.tag == "Author":
        return " ".join(found.xpath("ForeName/text()") + found.xpath("LastName/text() | CollectiveName/text()"))
    label = f"<title>{found.get('Label')}</title>" if found.get("Label") else ""
    return label + text_of(found, " " * (found.tag == "PubDate"))
