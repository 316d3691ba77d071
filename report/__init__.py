"""Results as text, tables, pages and plots.

`outlines` turns a result into `sections`, which `terminal`, `markdown`, `tables` (CSV) and `pages` (HTML) render;
`output` chooses among them. Jinja and Matplotlib are imported only when used.
"""

from .matrix import matrix_file
from .output import FORMATS, TABLE_FORMATS, fit_text, print_result, render
from .pages import fit_fragment, html_fragment, html_page

__all__ = [
    "FORMATS",
    "TABLE_FORMATS",
    "fit_fragment",
    "fit_text",
    "html_fragment",
    "html_page",
    "matrix_file",
    "print_result",
    "render",
]
