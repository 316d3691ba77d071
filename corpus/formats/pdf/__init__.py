"""PDF: from placed characters to a paper's running text.

The steps are glyphs, fonts, lines, columns, blocks, front and flow. All lengths are compared in ems, so that they
hold for any page and type size.
"""

from .reader import read_pdf

__all__ = ["read_pdf"]
