"""What a reader must be told about a comparison's word lists and summaries."""

from ..results.comparison import Group
from .statistics import listed
from .task import Task
from .words.lists import Ranking


def notices_for(task: Task, groups: list[Group], rankings: list[Ranking], query: str | None) -> list[str]:
    """Name the query's unknown words, and the groups whose list or summary is empty or not what it seems."""
    corpus, found = task.corpus, dict[str, list[str]]()
    if query is not None:
        counted = filter(corpus.analyzer.is_content, corpus.analyzer.tokens(query))
        unknown = [word for word in counted if not len(corpus.word_ids(word))]
        found["The query's {} is absent or rare in these documents, and was left out."] = unknown
    for group, ranking, rows in zip(groups, rankings, task.candidates, strict=True):
        notices = []
        if ranking.is_description and group.words and task.design.tested.any():
            notices.append("Too few documents to test the words of {}: they are a description, and may be chance.")
        if len(corpus.sentences) and not len(rows):
            notices.append(f"No sentence of {{}} {'can be quoted' if query is None else 'is on this subject'}.")
        if len(rows) and query is not None and not group.words:
            notices.append("On this subject no word is shown to mark {}, beyond those that do so anyway.")
        if len(rows) and not group.sentences:
            notices.append(f"No sentence of {{}} fits a summary of {task.limit.size} {task.limit.unit}.")
        if group.sentences and not corpus.sentences.is_prose[rows[0]]:
            notices.append("No well-formed sentence was found in {}, so other lines are quoted.")
        for notice in notices:
            found.setdefault(notice, []).append(group.name)
    return [notice.format(listed(names, 5)) for notice, names in found.items() if names]
