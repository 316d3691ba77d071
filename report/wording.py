"""The phrases and number formats that every output shares. Nothing here is escaped yet."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from ..results.comparison import Comparison, Group, Sentence, Word
from ..results.evidence import Paper
from ..results.explanation import ExplainedWord, Explanation
from ..results.separation import SIGNIFICANCE
from .escaping import shorten

Label = TypeVar("Label")

MORE, LESS = "▲", "▼"
EXPLANATION_COLUMNS = ("Word", "Weight", "Times as likely", "Background", "Shared topic", "Group")
DESCRIPTION = "the words are a description, not tested differences"
NO_SENTENCES = "No sentence was chosen."
NOT_USED = "not used elsewhere"
NO_WORDS = "No word is shown to set this group apart."


def count(number: int, noun: str) -> str:
    """As in "1 document" and "1,200 documents"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def ratio(log_ratio: float) -> str:
    """A log ratio as the ratio itself, to two significant figures."""
    value = math.exp(min(log_ratio, 700.0))
    if value < 0.01:
        return "<0.01"
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:.{1 if rounded >= 1 else 2}f}"


def is_significant(word: Word) -> bool:
    return word.q_value < SIGNIFICANCE


def is_description(comparison: Comparison, group: Group) -> bool:
    """Whether a group's words are listed without the support of a test."""
    return not all(comparison.separation.tested and is_significant(word) for word in group.words)


def mark(word: Word) -> str:
    """`MORE` or `LESS` for a significant difference, and else nothing."""
    if not is_significant(word):
        return ""
    return MORE if word.documents and (word.ratio is None or word.ratio > 1) else LESS


def interval(word: Word) -> str:
    unbounded = word.high - word.score > math.log(50)  # as when no other group uses the word: the bound says nothing
    return f"{ratio(word.low)} or more" if unbounded else f"{ratio(word.low)} to {ratio(word.high)}"


def figures(word: Word, is_tested: bool, scope: str = "") -> str:
    """A word's ratio in one line, with its interval, q-value and posterior where the groups were tested."""
    if not word.documents:
        parts = [f"not used{scope}, unlike {count(word.other_documents or 0, 'document')} of the others"]
    elif word.other_documents == 0:
        parts = [f"not used by the others{scope}"]
    else:
        parts = [f"{ratio(word.log_ratio)} times as frequent{scope}" + f" (90% interval {interval(word)})" * is_tested]
    if is_tested:
        parts.append(f"q = {word.q_value:.2g}" if word.q_value >= 0.001 else "q < 0.001")
    if is_tested and (belief := word.posterior):
        probability = "over 0.99" if belief.probability > 0.99 else f"{belief.probability:.2f}"
        credible = f"90% credible interval {ratio(belief.low)} to {ratio(belief.high)}"
        where = ", for its words in the whole text" * bool(scope)  # the story counts words, and knows no rows
        parts.append(f"in the fitted story{where}, {credible} and probability of a difference {probability}")
    return "; ".join(parts)


def tied(text: str, tie: str) -> str:
    """Put `tie` in place of the spaces before a term's count and mark, and inside its tallies."""
    return re.sub(rf" (?=[\d,]+/|[{MORE}{LESS}]|in \d|difference in \d)|(?<= in) (?=\d)", tie, text)


def comparison_scope(comparison: Comparison) -> str:
    """How much was compared, and with what."""
    documents = sum(group.documents for group in comparison.groups)
    scope = f"{count(documents, 'document')} in {count(len(comparison.groups), 'group')}"
    if against := comparison.settings.get("against"):
        scope += f", each set against “{against}”, and that against the rest"
    if query := comparison.settings.get("query"):
        scope += f", on “{query}”"
    return scope + design_scope(comparison.settings)


def others(comparison: Comparison, group: str | None = None) -> str:
    """What a group is set against."""
    against = comparison.settings.get("against")
    return f"“{against}”" if against and against != group else "the other groups"


def design_scope(settings: Mapping[str, Any]) -> str:
    """What was held equal and what the evidence is, to follow a title."""
    scope = f", with {' and '.join(fields)} held equal" if (fields := settings.get("adjust")) else ""
    return scope + (f", clustered by {field}" if (field := settings.get("cluster")) else "")


def citation(sentence: Sentence, with_group: bool = False) -> str:
    """A sentence's paper and page."""
    page = sentence.printed_page or sentence.page
    cited = paper_citation(sentence) + ("" if page is None else f", p. {page}")
    if with_group and not sentence.document.startswith((f"{sentence.group}/", f"{sentence.group}[")):
        return f"{sentence.group} · {cited}"
    return cited


def paper_citation(paper: Paper | Sentence, title_length: int = 120) -> str:
    """First author, year, title and id, as far as they are known."""
    author, year = _lead_author(paper.metadata.get("authors", "")), paper.metadata.get("year")
    title = shorten(paper.title, title_length) if paper.title and paper.title != paper.document else None
    first, *rest = filter(None, [author, title, _identifier(paper) or "unnamed document"])
    return " · ".join([f"{first} ({year})" if year else first, *rest])


def doi_link(paper: Paper | Sentence) -> str:
    """Empty without a DOI. Only the DOI itself is taken from the field, so a link leads nowhere but to doi.org."""
    written = paper.metadata.get("doi", "")
    found = re.search(r"\b10\.\d{4,9}(?:\.\d+)*/\S+", unquote(written) if "doi.org/" in written else written)
    return f"https://doi.org/{quote(found[0].rstrip('.,;'), safe='/():;', errors='replace')}" if found else ""


def _identifier(paper: Paper | Sentence) -> str:
    """A DOI or PMID says more than a record's place in an export."""
    doi, pmid = paper.metadata.get("doi"), paper.metadata.get("pmid")
    if paper.document == pmid or re.fullmatch(r"record \d+|.*#\d+", paper.document):
        return doi or (f"PMID {pmid}" if pmid else paper.document)
    return paper.document


def _lead_author(authors: str) -> str:
    names = [name for name in re.split(r"\s*;\s*|\s+and\s+", authors.strip()) if name]
    if len(names) < 2:
        return shorten(authors.strip(), 40)
    first, second, *others = (shorten(name.split(",")[0], 40) for name in names[:3])
    return f"{first} et al." if others or second in ("others", "et al.") else f"{first} and {second}"


def labelled_pieces(text: str, spans: Iterable[tuple[int, int, Label]]) -> Iterator[tuple[str, Label | None]]:
    """The whole text, cut into pieces that carry a span's label or None."""
    position = 0
    for start, end, label in spans:
        yield text[position:start], None
        yield text[max(start, position) : end], label
        position = max(position, end)
    yield text[position:], None


def skipped_lines(skipped: Sequence[dict[str, str]], limit: int = 10) -> list[str]:
    """The first few skipped sources with their reasons, and how many more there are."""
    lines = [f"{entry['source']}: {entry['reason']}" for entry in skipped[:limit]]
    if len(skipped) > limit:
        lines.append(f"and {len(skipped) - limit:,} more, which the JSON output lists")
    return lines


def explanation_scope(explanation: Explanation) -> str:
    """The question that an explanation answers."""
    return f"Why this sentence speaks for “{explanation.group}”"


def explained_row(word: ExplainedWord) -> tuple[str, ...]:
    """The cells under `EXPLANATION_COLUMNS`."""
    shares = (f"{share:.0%}" for share in (word.background, word.shared_topic, word.group))
    return (word.word, f"{word.weight:.3f}", ratio(word.log_ratio), *shares)


def explanation_sum(explanation: Explanation) -> str:
    """The arithmetic from the words' weights to the score."""
    words = sum(word.weight for word in explanation.words)
    factors = "".join(f" × {value:.3g} for {name}" for name, value in explanation.factors.items() if value != 1)
    return (
        f"Score {explanation.score:.3g} = ({words:.3g} from these words"
        f" + {explanation.other_weight:.3g} from the rest){factors}"
    )
