"""Records in XML: PubMed's, EndNote's, and the Atom feeds in which arXiv answers."""

import re
from collections.abc import Iterator

from ...documents import Document
from ...sources.aliases import FIELD_NAMES
from ..file import InputFile
from ..xml_tree import Element, parse_xml, text_of
from .records import record


def read_xml_records(file: InputFile) -> Iterator[Document]:
    text, path = file.text(), file.path
    number = 0
    for page in filter(str.strip, re.split(r"(?=<\?xml\s)", text)):  # replies are often saved one after another
        root = parse_xml(page.encode("utf-8", "replace"), path, "utf-8")
        layout = FIELD_NAMES["xml"].get(root.tag, FIELD_NAMES["xml"]["xml"])
        for element in root.xpath(layout["records"]):
            number += 1
            fields = {}
            for name, paths in layout["fields"].items():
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
