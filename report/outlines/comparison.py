"""A comparison: the verdict, the table, the subjects, each group's words and sentences, then what the groups share."""

from ...results.comparison import Common, Comparison, Group
from .. import wording
from ..sections import Block, Columns, Outline, Paragraph, Part, Section, Words
from .table import subject_parts, table_parts
from .words import Scale, quotes, word_table

_FEW_WORDS = f"Only the words without {wording.CHANCE_MARK} pass a test of their own; read the rest as chance."
_WORD_COLUMNS = ("score", "low", "high", "q_value", "documents")
_COUNT_COLUMNS = ("accuracy", "chance", "uses", "other_documents", "other_uses", "ratio")
_SOURCE_COLUMNS = ("document", "title", "authors", "year", "doi", "page", "start", "end")


def comparison_outline(comparison: Comparison) -> Outline:
    separation = comparison.separation
    record = {"kind": "verdict", "text": separation.verdict, "p_value": separation.p_value}
    record |= {"accuracy": separation.accuracy, "chance": separation.chance}
    verdict = Paragraph(f"{separation.verdict} {separation.extent}".strip(), "verdict", records=[record])
    footnotes = [Paragraph(wording.CHANCE_NOTE, "note")] if wording.has_chance_words(comparison) else []
    if not separation.differ:
        firm = not all(wording.may_be_chance(word) for group in comparison.groups for word in group.words)
        advice = _FEW_WORDS if firm else wording.CHANCE_WARNING
        verdict = Paragraph(f"{separation.verdict} {advice}", "warning", records=[record])
        footnotes.append(Paragraph(separation.verdict, "warning"))  # the top has scrolled away by then
    return Outline(
        title=wording.comparison_scope(comparison),
        headline=[verdict],
        parts=[*table_parts(comparison), *subject_parts(comparison), *_groups(comparison), *_common(comparison.common)],
        columns=(
            "kind",
            "group",
            "rank",
            "text",
            *_WORD_COLUMNS,
            *_SOURCE_COLUMNS,
            "p_value",
            *_COUNT_COLUMNS,
            "aspect",
            "share",
        ),
        skipped=comparison.skipped,
        notices=comparison.notices,
        footnotes=footnotes,
    )


def _groups(comparison: Comparison) -> list[Part]:
    scale = Scale.covering(comparison)

    def section(group: Group) -> Section:
        summary = quotes(group.sentences, "sentence", group=group.name)
        blocks = [word_table(group, scale), summary if group.sentences else Paragraph(wording.NO_SENTENCES)]
        return Section(group.name, blocks, wording.count(group.documents, "document"))

    title = "What sets each group apart" if comparison.separation.differ else "Each group’s words and sentences"
    others = "the group it is set against" if comparison.settings.get("against") else "the others"
    guide = (
        f"Ratio is how many times as frequent a word is in the group as in {others}, drawn with its 90% interval. "
        "Docs counts the group’s documents that use it. Sentences are quoted verbatim."
    )
    return [Part("groups", "Groups", [Columns([section(group) for group in comparison.groups])], title, guide)]


def _common(common: Common) -> list[Part]:
    records = [
        {"kind": "common word", "rank": rank, "text": entry.word, "documents": entry.documents}
        for rank, entry in enumerate(common.words, 1)
    ]
    blocks: list[Block] = [Words([entry.word for entry in common.words], records=records)] if common.words else []
    if common.sentences:
        blocks.append(quotes(common.sentences, "common sentence", with_group=True))
    return [Part("common", "In common", [Section("What the groups share", blocks)])] if blocks else []
