"""Results as HTML: whole pages to send, and fragments for notebook cells."""

import base64
import gzip
import hashlib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from ..results.comparison import Comparison
from ..results.explanation import Explanation
from ..results.posterior import Posterior
from ..results.trends import Trends
from ..results.units import Units
from . import fits, trend_page, unit_page, wording
from .escaping import plain
from .outlines import outline
from .page_data import PageData, PageLinks

if TYPE_CHECKING:
    from jinja2 import Environment

_BLOCK_STYLES = {"comparison": "grid", "trends": "curves", "units": "facts"}  # which notebook cells need too
_SCRIPTS = {
    "comparison": ["data", "quotes", "spelling", "dialog", "papers", "contexts", "table", "matrix", "contrast", "find"],
    "trends": ["quotes", "trends"],
    "units": ["quotes", "units"],
}
PAGE_BYTES = 4_800_000  # the data is cut to keep a page under this
_LEAST_DATA_BYTES = 500_000
PLAIN_BYTES = 1_500_000  # a larger table and lists, as of a hundred groups, are compressed too
# Users' text cannot hold these once escaped.
_DATA_SLOT, _NOTE_SLOT, _PARTS_EDGE = Markup("<!--data-->"), Markup("<!--note-->"), "<!--parts-->"


def html_page(
    result: Comparison | Trends | Units, posterior: Posterior | None = None, command: str | None = None
) -> str:
    """One self-contained page. `posterior` adds fit diagnostics; `command` is the line that repeats the run."""
    if isinstance(result, Trends):
        return _page("trends", result, command, **trend_page.page_values(result))
    if isinstance(result, Units):
        return _page("units", result, command, **unit_page.page_values(result))
    return _comparison_page(result, posterior, command)


def _comparison_page(comparison: Comparison, posterior: Posterior | None, command: str | None) -> str:
    """Render the page first, because its size and its links decide what the data holds."""
    if (matrix := comparison.matrix) is None:
        raise ValueError("a page lists the documents, and this comparison has none; make it with differentia.compare")
    whole, links = outline(comparison), PageLinks(comparison, matrix)
    page = _page(
        "comparison",
        comparison,
        command,
        title=_comparison_title(comparison),
        outline=whole,
        links=links,
        fit=fits.diagnose(posterior) if posterior else None,
        data=_DATA_SLOT,
        left_out=_NOTE_SLOT,
    )
    before, parts, after = page.split(_PARTS_EDGE)
    if len(plain_parts := parts.encode()) > PLAIN_BYTES:
        packed = base64.b64encode(gzip.compress(plain_parts, mtime=0)).decode()
        page = f'{before}<script id="parts" type="application/gzip">{packed}</script>{after}'
    data = PageData(comparison, matrix, whole, links, max(PAGE_BYTES - len(page.encode()), _LEAST_DATA_BYTES))
    return page.replace(_NOTE_SLOT, data.left_out).replace(_DATA_SLOT, data.packed)


def html_fragment(result: Comparison | Trends | Units | Explanation) -> str:
    """A result as a notebook cell's value: no script, and styles that touch nothing outside it."""
    if isinstance(result, Comparison | Trends):
        return _cell("whole", outline(result))
    return _cell("units", outline(result)) if isinstance(result, Units) else _cell("explanation", result)


def fit_fragment(posterior: Posterior, **labels: Any) -> str:
    """A fit as a notebook cell's value. The `labels` are those of `fit_outline`."""
    return _cell("whole", fits.fit_outline(posterior, **labels))


def _comparison_title(comparison: Comparison) -> str:
    *names, last = (group.name for group in comparison.groups)
    listed = f"Comparing {', '.join(names)} and {last}"
    return listed if len(names) < 4 and len(listed) <= 110 else f"Comparing {len(names) + 1} groups of documents"


def _weighted_pieces(explanation: Explanation) -> Iterator[tuple[str, float | None]]:
    most = max([0.0, *(word.weight for word in explanation.words)]) or 1.0
    spans = ((word.start, word.end, max(word.weight, 0.0) / most) for word in explanation.words)
    return wording.labelled_pieces(explanation.text, spans)


def _setting_rows(settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _setting_rows(value)
        elif isinstance(value, list | tuple):
            shown = ", ".join(map(str, value[:20])) or "none"
            yield key.replace("_", " "), shown + (f" and {len(value) - 20:,} more" if len(value) > 20 else "")
        elif value is not None:
            yield key.replace("_", " "), str(value)


def _page(name: str, result: Comparison | Trends | Units, command: str | None, **values: Any) -> str:
    script = "".join(_asset(f"{script}.js") for script in ["elements", *_SCRIPTS[name]])
    template = _environment().get_template(f"{name}.html")
    return template.render(
        values,
        result=result,
        command=command,
        settings=dict.fromkeys(_setting_rows(result.settings)),
        style=Markup("".join(_asset(f"{style}.css") for style in ["parts", _BLOCK_STYLES[name], "page", name])),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _cell(macro: str, *arguments: Any) -> str:
    body = getattr(_environment().get_template("cells.html").module, macro)(*arguments)
    style = "".join(_asset(f"{name}.css") for name in ["parts", *_BLOCK_STYLES.values()])
    # The two "ignore" classes stop a notebook from typesetting "$x_1$".
    return f'<div class="differentia tex2jax_ignore mathjax_ignore"><style>{style}</style>{body}</div>'


def _asset(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text(encoding="utf-8")


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    environment = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: plain(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
    )
    environment.globals["wording"] = wording
    environment.filters.update(weighted_pieces=_weighted_pieces)
    return environment
