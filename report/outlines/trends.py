"""Trends: what moves most, then a table of small curves for each direction."""

import math
from collections.abc import Iterator, Sequence

from ...results.separation import SIGNIFICANCE
from ...results.trends import Trend, Trends
from .. import wording
from ..curves import Curve, Curves
from ..sections import Block, Columns, Outline, Paragraph, Part, Quotes, Record, Section
from .words import quotes

_BARS = "▁▂▃▄▅▆▇█"
_NAMED = 3  # in the headline
_QUOTED = 3  # in text, only this many terms of a table show a sentence
_COLUMNS = ("kind", "rank", "word", "period", "documents", "share", "slope", "low", "high", "q_value", "since", "peak")
_SOURCE_COLUMNS = ("text", "document", "title", "authors", "year", "doi", "page", "start", "end")


def trends_outline(trends: Trends) -> Outline:
    new = {trend.word for trend in trends.new}
    shown = {
        "Rising": [trend for trend in trends.rising if trend.word not in new],
        "Falling": trends.falling,
        "New": trends.new,
        "Peaked": trends.peaked,
        "Subjects": trends.subjects,
    }
    sections = {title: _section(trends, title, listed) for title, listed in shown.items() if listed}
    pages = {
        "moving": ("Rising, falling", ("Rising", "Falling")),
        "turning": ("New, peaked", ("New", "Peaked")),
        "subjects": ("Subjects", ("Subjects",)),
    }
    parts = [
        Part(key, label, [Columns(own)])
        for key, (label, titles) in pages.items()
        if (own := [sections[title] for title in titles if title in sections])
    ]
    scope = f"{wording.count(sum(trends.documents), 'document')} in {len(trends.periods)} periods"
    return Outline(
        title=f"{scope}, {trends.periods[0]} to {trends.periods[-1]}{wording.design_scope(trends.settings)}",
        headline=_headline(trends, shown),
        parts=parts,
        columns=(*_COLUMNS, *_SOURCE_COLUMNS),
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
        if listed and title != "Subjects"
    ]
    if named:
        return [Paragraph(line, "verdict", records=() if place else records) for place, line in enumerate(named)]
    text = f"None of {trends.counts['tested']:,} words and phrases is shown to rise or fall beyond chance."
    return [Paragraph(text, "warning", records=records)]


def _guide(trends: Trends) -> str:
    counts = trends.counts
    return (
        f"Of {counts['tested']:,} words and phrases, {counts['rising']:,} rise, {counts['falling']:,} fall and "
        f"{counts['peaked']:,} have peaked (q < {SIGNIFICANCE}); the strongest are listed. Each curve is the share of "
        "documents that use the term, or are mainly on the subject, from 0 to its own highest. The odds of that are "
        f"multiplied as shown with each {trends.unit}, at equal length; for what has peaked, since the peak."
    )


def _section(trends: Trends, title: str, listed: Sequence[Trend]) -> Section:
    curves, rows = [], []
    for trend in listed:
        marked = [trends.periods.index(trend.peak)] if trend.peak else []
        course = " → ".join(_percent(trend.shares[place]) for place in (0, *marked, -1))
        when = f"peak in {trend.peak}" if trend.peak else f"from {trend.since}" if trend.since else ""
        odds = _odds(trend)
        q = f"{trend.q_value:.3f}" if trend.q_value >= 0.001 else "<0.001"
        rows.append((trend.shown, _bars(trend.shares), course, odds, q, trend.peak or trend.since or ""))
        cells = zip(trends.periods, trend.shares, trend.documents, trends.documents, strict=True)
        points = [(label, _percent(share), f"{used:,} of {size:,}") for label, share, used, size in cells]
        figures = f"Odds × {odds} a {trends.unit}{' since the peak' * bool(trend.peak)}; q-value {q}."
        cited = quotes(trend.sentences, "sentence").quotes
        curves.append(Curve(trend.shown, trend.direction, trend.shares, course, when, figures, points, cited))
    columns = ["Subject" if title == "Subjects" else "Word", "Curve", "Documents", "Odds × (90% interval)", "q"]
    columns += {"New": ["From"], "Peaked": ["Peak"]}.get(title, [])
    records = list(_records(trends, title.lower().removesuffix("s"), listed))
    blocks: list[Block] = [Curves(columns, [row[: len(columns)] for row in rows], curves, records=records)]
    if first := [curve.quotes[0] for curve in curves[:_QUOTED] if curve.quotes]:
        blocks.append(Quotes(first, numbered=False))
    return Section(title, blocks)


def _records(trends: Trends, kind: str, listed: Sequence[Trend]) -> Iterator[Record]:
    for rank, trend in enumerate(listed, 1):
        own = vars(trend) | {"kind": kind, "rank": rank}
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
    digits = 2 if abs(trend.slope) > 0.1 else 3 if abs(trend.slope) > 0.01 else 4
    shown = (
        f"{math.exp(log):.{digits}f}" if abs(log) < 2 else wording.ratio(log)
        for log in (trend.slope, trend.low, trend.high)
    )
    return "{} ({} to {})".format(*shown)
