"""Trends: what moves most, then a table of small curves for each direction."""

import math
import re
from collections.abc import Iterator, Sequence

from ...results.separation import SIGNIFICANCE
from ...results.trends import Trend, Trends
from .. import wording
from ..curves import Curve, Curves
from ..sections import Columns, Outline, OutlineBlock, Paragraph, Part, Quotes, Record, Section
from .words import quotes

_BARS = "▁▂▃▄▅▆▇█"
_NOTABLE_TOP = 1.25  # times both ends, for a row to name a period between them
_FORMS = 2  # beside a term; the opened row has all
_NAMED = 3  # in the headline
_QUOTED = 3  # in text, only this many terms of a table show a sentence
_COLUMNS = ("kind", "rank", "word", "period", "documents", "share", "slope", "low", "high", "q_value", "since", "peak")
_MORE_COLUMNS = ("direction", "forms")
_SOURCE_COLUMNS = ("text", "document", "title", "authors", "year", "doi", "page", "start", "end")


def trends_outline(trends: Trends) -> Outline:
    new = {trend.word for trend in trends.new}
    shown = {
        "Asked for": trends.asked,
        "Rising": [trend for trend in trends.rising if trend.word not in new],
        "Falling": trends.falling,
        "New": trends.new,
        "Peaked": trends.peaked,
        "Subjects": trends.subjects,
    }
    sections = {title: _section(trends, title, listed) for title, listed in shown.items() if listed}
    pages = {"asked": ["Asked for"], "moving": ["Rising", "Falling"], "turning": ["New", "Peaked"]}
    parts = [
        Part(key, ", ".join(own).capitalize(), [Columns([sections[title] for title in own])])
        for key, titles in (pages | {"subjects": ["Subjects"]}).items()
        if (own := [title for title in titles if title in sections])
    ]
    scope = f"{wording.count(sum(trends.documents), 'document')} in {len(trends.periods)} periods"
    return Outline(
        title=f"{scope}, {trends.periods[0]} to {trends.periods[-1]}{wording.design_scope(trends.settings)}",
        headline=_headline(trends, shown),
        parts=parts,
        columns=(*_COLUMNS, *_SOURCE_COLUMNS, *_MORE_COLUMNS),
        skipped=trends.skipped,
        notices=trends.notices,
        footnotes=[Paragraph(_guide(trends), "note")] if parts else [],
    )


def _headline(trends: Trends, shown: dict[str, list[Trend]]) -> list[Paragraph]:
    sizes = zip(trends.periods, trends.documents, strict=True)
    records = [{"kind": "period", "period": label, "documents": size} for label, size in sizes]
    named = [
        f"{title}: {', '.join(trend.shown for trend in listed[:_NAMED])}"
        for title, listed in shown.items()
        if listed and title not in ("Asked for", "Subjects")
    ]
    if named:
        return [Paragraph(line, "verdict", records=() if place else records) for place, line in enumerate(named)]
    text = f"None of {trends.counts['tested']:,} words and phrases is shown to rise or fall beyond chance."
    return [Paragraph(text, "warning", records=records)]


def _guide(trends: Trends) -> str:
    counts = trends.counts
    return (
        f"Of {counts['tested']:,} words and phrases, {counts['rising']:,} rise, {counts['falling']:,} fall and "
        f"{counts['peaked']:,} have peaked (q < {SIGNIFICANCE}); the strongest are listed, and --terms shows any "
        "other. Each curve is the share of documents that use the term, or are mainly on the subject, from 0 to its "
        f"own highest. The odds of that are multiplied as shown with each {trends.unit}, at equal length; for what has "
        "peaked, since the peak."
    )


def course(documents: Sequence[int], sizes: Sequence[int]) -> tuple[str, int | None]:
    """Return the first and last shares as text, with the highest between them if it stands out; and its period."""
    shares = [used / size for used, size in zip(documents, sizes, strict=True)]
    at_least = [(used - math.sqrt(used)) / size for used, size in zip(documents, sizes, strict=True)]
    top, ends = at_least.index(max(at_least)), max(shares[0], shares[-1])
    places = [0, top, -1] if at_least[top] > ends and shares[top] >= _NOTABLE_TOP * ends else [0, -1]
    return " → ".join(_percent(shares[place]) for place in places), top if len(places) == 3 else None


def q_text(q_value: float) -> str:
    return f"{q_value:.3f}" if q_value >= 0.001 else "<0.001"


def _section(trends: Trends, title: str, listed: Sequence[Trend]) -> Section:
    is_asked = title == "Asked for"
    curves = [_curve(trends, trend, is_asked) for trend in listed]
    names = [f"{curve.word} {curve.other_forms * is_asked}".rstrip() for curve in curves]
    rows = [
        (name, _bars(trend.shares), curve.course, _odds(trend), q_text(trend.q_value), curve.when)
        for name, trend, curve in zip(names, listed, curves, strict=True)
    ]
    columns = ["Subject" if title == "Subjects" else "Word", "Curve", "Documents", "Odds × (90% interval)", "q"]
    columns += ["When"] if any(curve.when for curve in curves) else []
    records = list(_records(trends, title.split()[0].lower().removesuffix("s"), listed))
    blocks: list[OutlineBlock] = [Curves(columns, [row[: len(columns)] for row in rows], curves, records=records)]
    if first := [curve.quotes[0] for curve in curves[:_QUOTED] if curve.quotes]:
        blocks.append(Quotes(first, numbered=False))
    return Section(title, blocks)


def _curve(trends: Trends, trend: Trend, names_direction: bool) -> Curve:
    shares, top = course(trend.documents, trends.documents)
    when = [{"none": "no trend shown"}.get(trend.direction, trend.direction)] * (names_direction and not trend.peak)
    when += [f"from {trend.since}"] if trend.since and (top is None or trend.since != trends.periods[top]) else []
    when += [f"peak in {trend.peak}"] if trend.peak else [] if top is None else [f"top in {trends.periods[top]}"]
    odds = f"Odds × {_odds(trend)} a {trends.unit}{' since the peak' * bool(trend.peak)}"
    counted = f" Counts {', '.join(f'“{form}”' for form in trend.forms)}." * bool(trend.forms)
    figures = f"{odds}; q-value {q_text(trend.q_value)}.{counted}" if any(trend.documents) else "No document has it."
    cells = zip(trends.periods, trend.shares, trend.documents, trends.documents, strict=True)
    points = [(label, _percent(share), f"{used:,} of {size:,}") for label, share, used, size in cells]
    cited = quotes(trend.sentences, "sentence").quotes
    named = trend.shown, _other_forms(trend), trend.direction
    return Curve(*named, trend.documents, trend.shares, shares, ", ".join(when), figures, points, cited)


def _other_forms(trend: Trend) -> str:
    """Name the commonest forms that a row counts besides its own. Hyphens make no other form."""
    own = re.findall(r"\w+", trend.word)
    distinct = {tuple(re.findall(r"\w+", form.lower())): form for form in reversed(trend.forms)}
    distinct = {words: form for words, form in distinct.items() if not set(words) <= set(own)}
    forms = sorted(distinct.values(), key=trend.forms.index)
    return f"(+ {', '.join(forms[:_FORMS])}{', …' * (len(forms) > _FORMS)})" if forms else ""


def _records(trends: Trends, kind: str, listed: Sequence[Trend]) -> Iterator[Record]:
    for rank, trend in enumerate(listed, 1):
        own = vars(trend) | {"kind": kind, "rank": rank, "forms": "; ".join(trend.forms)}
        for period, documents, share in zip(trends.periods, trend.documents, trend.shares, strict=True):
            yield own | {"period": period, "documents": documents, "share": share}
        yield from quotes(trend.sentences, "sentence", word=trend.word).records


def _bars(shares: Sequence[float]) -> str:
    """A dot is a period without any use."""
    return "".join(_BARS[math.ceil(share / max(shares) * len(_BARS)) - 1] if share else "·" for share in shares)


def _percent(share: float) -> str:
    """Never 0% or 100% unless it is."""
    if 0 < share < 0.0095 or 0.995 <= share < 1:
        return "<0.1%" if share < 0.001 else f"{min(share, 0.999):.1%}"
    return f"{share:.0%}"


def _odds(trend: Trend) -> str:
    if not any(trend.documents):
        return ""
    digits = 2 if abs(trend.slope) > 0.1 else 3 if abs(trend.slope) > 0.01 else 4
    logs = trend.slope, trend.low, trend.high
    shown = (f"{math.exp(log):.{digits}f}" if abs(log) < 2 else wording.ratio(log) for log in logs)
    return "{} ({} to {})".format(*shown)
