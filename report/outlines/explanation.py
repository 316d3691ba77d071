"""An explanation: a sentence, and each word's weight and origin."""

from ...results.explanation import Explanation
from .. import wording
from ..sections import Outline, Paragraph, Part, Quote, Quotes, TextTable


def explanation_outline(explanation: Explanation) -> Outline:
    rows = list(map(wording.explained_row, explanation.words))
    blocks = [
        Quotes([Quote([(explanation.text.strip(), None)], explanation.document or "")], numbered=False),
        TextTable(wording.EXPLANATION_COLUMNS, rows, records=[word.to_dict() for word in explanation.words]),
        Paragraph(wording.explanation_sum(explanation)),
    ]
    columns = ("word", "start", "end", "weight", "log_ratio", "background", "shared_topic", "group", "topic")
    return Outline(wording.explanation_scope(explanation), [], [Part("words", "Words", blocks)], columns)
