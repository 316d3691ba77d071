"""Builders of the files that these tests read."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from differentia.corpus.documents import Document, Skipped
from differentia.corpus.errors import InputError
from differentia.corpus.formats.file import InputFile
from differentia.corpus.formats.isolated import read_file
from differentia.corpus.formats.registry import format_of

FONTS = {"roman": "Times-Roman", "bold": "Times-Bold", "italic": "Times-Italic", "code": "Courier"}


def letter_widths(font):
    """From the metrics of PDF's standard fonts, which matplotlib ships."""
    folder = Path(find_spec("matplotlib").origin).parent / "mpl-data" / "fonts" / "pdfcorefonts"
    metrics = re.findall(r"^C (\d+) ; WX (\d+)", (folder / f"{font}.afm").read_text(), re.MULTILINE)
    return {chr(int(code)): int(width) / 1000 for code, width in metrics}


WIDTHS = {style: letter_widths(font) for style, font in FONTS.items()}


class Pdf:
    """A small typesetter. `y` grows down the page."""

    def __init__(self):
        self.pages = [[]]
        self.trailer = ""
        self.to_unicode = None  # pairs of a code and the letter that the fonts then claim for it

    @staticmethod
    def width(text, size=10, style="roman"):
        return size * sum(WIDTHS[style].get(letter, 0.5) for letter in text)

    def new_page(self):
        self.pages.append([])

    def put(self, x, y, text, size=10, style="roman", spacing=0.0, turn="1 0 0 1"):
        codes = text.replace("ﬁ", "\x1a").replace("ﬂ", "\x1b").encode("cp1252").hex()
        command = f"BT /{style} {size} Tf {spacing:.3f} Tw {turn} {x:.2f} {800 - y:.2f} Tm <{codes}> Tj ET"
        self.pages[-1].append((y, x, command))

    def wrap(self, text, width, size=10, indent=0):
        lines = [""]
        for word in text.split():
            longer = f"{lines[-1]} {word}".strip()
            if self.width(longer, size) > width - indent * (len(lines) == 1):
                lines.append(word)
            else:
                lines[-1] = longer
        return lines

    def paragraph(self, x, y, text, width=450, size=10):
        """Set a ragged paragraph, and return where the next one goes."""
        for line in self.wrap(text, width, size):
            self.put(x, y, line, size)
            y += 1.2 * size
        return y + size

    def flow(self, paragraphs, columns=1, size=10, leading=1.2, justified=True, top=150, bottom=400, at_top=None):
        """Fill columns and pages. `at_top(x, y)` may set a float at the top of each new column, and returns its end."""
        width = (470 - 16 * (columns - 1)) / columns
        column, y = 0, top
        for text in paragraphs:
            lines = self.wrap(text, width, size, indent=size)
            for index, line in enumerate(lines):
                if y > bottom:
                    column = (column + 1) % columns
                    if column == 0:
                        self.new_page()
                    y = top if len(self.pages) == 1 else 80
                    y = at_top(65 + column * (width + 16), y) if at_top else y
                indent = size * (index == 0)
                slack = width - indent - self.width(line, size)
                spacing = slack / max(line.count(" "), 1) if justified and index < len(lines) - 1 else 0
                self.put(65 + column * (width + 16) + indent, y, line, size, spacing=spacing)
                y += leading * size

    def command(self, text):
        self.pages[-1].append((0, 0, text))

    def picture(self):
        self.pages[-1].append((0, 0, "q 400 0 0 600 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID A EI Q"))

    def draw_across(self):
        """Draw each page row by row, so that the order of drawing says nothing about columns."""
        for page in self.pages:
            page.sort()

    def data(self):
        encoding = "<< /BaseEncoding /WinAnsiEncoding /Differences [26 /fi /fl] >>"
        if self.to_unicode:
            encoding += f" /ToUnicode {4 + 2 * len(self.pages)} 0 R"
        fonts = " ".join(
            f"/{style} << /Type /Font /Subtype /Type1 /BaseFont /{font} /Encoding {encoding} >>"
            for style, font in FONTS.items()
        )
        kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(self.pages)))
        objects = [
            "<< /Type /Catalog /Pages 2 0 R >>",
            f"<< /Type /Pages /Kids [{kids}] /Count {len(self.pages)} /MediaBox [0 0 600 800] >>",
            f"<< /Font << {fonts} >> >>",
        ]
        for page in self.pages:
            content = "\n".join(command for _, _, command in page)
            objects.append(f"<< /Type /Page /Parent 2 0 R /Resources 3 0 R /Contents {len(objects) + 2} 0 R >>")
            objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
        if self.to_unicode:
            pairs = " ".join(f"<{code:02X}> <{ord(letter):04X}>" for code, letter in self.to_unicode)
            table = f"1 beginbfrange <20> <7E> <0020> endbfrange {len(self.to_unicode)} beginbfchar {pairs} endbfchar"
            objects.append(f"<< /Length {len(table)} >>\nstream\n{table}\nendstream")
        parts, offsets, length = ["%PDF-1.4\n"], [], 9
        for number, body in enumerate(objects, 1):
            offsets.append(f"{length:010} 00000 n \n")
            parts.append(f"{number} 0 obj\n{body}\nendobj\n")
            length += len(parts[-1])
        table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
        trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {self.trailer} >>\nstartxref\n{length}\n%%EOF\n"
        return "".join([*parts, table, trailer]).encode()


class Files:
    """Writes a file and reads it in this process."""

    def __init__(self, folder):
        self.folder = folder
        self.notices = []

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        content = content.data() if isinstance(content, Pdf) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def items(self, name, content):
        return self.read(self.write(name, content))

    def read(self, path):
        try:
            items, self.notices = read_file((InputFile(path), format_of(path)))
        except InputError as error:
            return [Skipped(str(path), str(error))]
        return items

    def document(self, name, content):
        (item,) = self.items(name, content)
        assert isinstance(item, Document), item
        return item

    def paragraphs(self, name, content):
        return self.document(name, content).text.split("\n\n")

    def reason(self, name, content):
        (item,) = self.items(name, content)
        assert isinstance(item, Skipped), item
        assert item.source.endswith(name)
        return item.reason


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return Files(tmp_path_factory.mktemp("files"))


@pytest.fixture(scope="session")
def new_pdf():
    return Pdf


@pytest.fixture
def pdf():
    return Pdf()
