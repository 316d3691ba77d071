"""LaTeX source: `files` joins what it includes, `markup` turns that into text, and `reader` makes the document."""
