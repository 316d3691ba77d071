"""A comparison: the verdict, the table, the subjects, each group's words and sentences, then what the groups share."""

from ...results.comparison import Common, Comparison, Group
from .. import wording
from ..sections import Columns, Outline, OutlineBlock, Paragraph, Part, Record, Section, Words
from .table import subject_parts, table_parts
from .words import Scale, quotes, word_table

# Later columns come last, so that each keeps its place.
_CSV_COLUMNS = (
    *("kind", "group", "rank", "text", "score", "low", "high", "q_value", "documents"),
    *("document", "title", "authors", "year", "doi", "page", "start", "end", "p_value", "accuracy", "chance"),
    *("uses", "other_documents", "other_uses", "ratio", "aspect", "share", "group_documents"),
    *("higher", "lower", "no_difference", "median", "smallest", "largest"),
    *("posterior_low", "posterior_high", "posterior_probability"),
)


def comparison_outline(comparison: Comparison) -> Outline:
    separation = comparison.separation
    record: Record = {"kind": "verdict", "text": separation.verdict}
    if separation.tested:
        record |= {"p_value": separation.p_value, "accuracy": separation.accuracy, "chance": separation.chance}
    is_doubtful = separation.tested and not separation.differ
    verdict = f"{separation.verdict} {separation.extent}".strip()
    if is_doubtful:
        verdict += " What is called a description below may be chance."
    return Outline(
        title=wording.comparison_scope(comparison),
        headline=[Paragraph(verdict, "warning" if is_doubtful else "verdict", records=[record])],
        parts=[*table_parts(comparison), *subject_parts(comparison), *_groups(comparison), *_common(comparison.common)],
        columns=_CSV_COLUMNS,
        skipped=comparison.skipped,
        notices=comparison.notices,
        footnotes=[Paragraph(separation.headline, "warning")] if is_doubtful else [],  # the top has scrolled away
    )


def _groups(comparison: Comparison) -> list[Part]:
    scale = Scale.covering(comparison) if comparison.separation.tested else None

    def section(group: Group) -> Section:
        summary = quotes(group.sentences, "sentence", group=group.name)
        blocks = [word_table(group, scale), summary if group.sentences else Paragraph(wording.NO_SENTENCES)]
        note = wording.count(group.documents, "document")
        if wording.is_description(comparison, group):
            note += f"; {wording.DESCRIPTION}"
        return Section(group.name, blocks, note)

    title = "What sets each group apart" if comparison.separation.differ else "Each group’s words and sentences"
    guide = f"Ratio is how many times as frequent a word is in the group as in {wording.others(comparison)}"
    guide += ", drawn with its 90% interval." if scale else "."
    guide += " Docs counts the group’s documents that use it. Sentences are quoted verbatim."
    return [Part("groups", "Groups", [Columns([section(group) for group in comparison.groups])], title, guide)]


def _common(common: Common) -> list[Part]:
    records = [
        {"kind": "common word", "rank": rank, "text": entry.word, "documents": entry.documents}
        for rank, entry in enumerate(common.words, 1)
    ]
    words = [entry.word for entry in common.words]
    blocks: list[OutlineBlock] = [Words(words, records=records)] if words else []
    if common.sentences:
        blocks.append(quotes(common.sentences, "common sentence", with_group=True))
    return [Part("common", "In common", [Section("What the groups share", blocks)])] if blocks else []
