"""Groups for documents that lack them: found by a story, and named by their concepts."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from ._fit.model import Fit
from ._fit.rows import Rows, fit_rows
from .corpus import Corpus, InputError
from .corpus.errors import check_count
from .summarize.evidence.names import name_groups
from .summarize.statistics import MAX_GROUPS

_LEAST_DOCUMENTS = 3  # for each group to be found
_SAMPLED_DOCUMENTS = 500


def check_find_groups(request: Any) -> None:
    if not isinstance(request, str | bool | None) and check_count("find_groups", request, least=2) > MAX_GROUPS:
        raise InputError(f"find_groups must be at most {MAX_GROUPS}, not {request}")
    if isinstance(request, str) and request not in ("auto", "missing"):
        raise InputError(f"find_groups must be a number, 'auto' or 'missing', not {request!r}")


def find_groups(corpus: Corpus, options: dict[str, Any], fit: Fit | None = None) -> tuple[Corpus, Rows]:
    """Return the corpus in its new groups, and the table's rows with the probability of each document's group.

    Args:
        options: Those of `compare`.
        fit: A fit of this corpus. If its story has a latent class for each document, those classes are the groups.
    """
    from .inference.groups import group_probabilities
    from .models import get_story

    request, seed = options.get("find_groups", "auto"), options.get("seed", 0)
    if request is False or (request == "missing" and len(corpus.groups) == 1):
        raise InputError("a comparison needs at least two groups, and the source has one; --find-groups N finds some")
    number, documents = None if isinstance(request, str | bool) else int(request), len(corpus.documents)
    missing = int((corpus.group_ids < 0).sum())
    if not missing and documents < (least := _LEAST_DOCUMENTS * (number or 2)):
        raise InputError(
            f"finding {number or 'any'} groups needs at least {least} documents, and there are {documents}; "
            "give the groups yourself, as subfolders, as NAME=PATH or with --group-field"
        )
    posterior = None if fit is None or number else _latent_classes(fit)
    if posterior is None:
        posterior = group_probabilities(get_story(options.get("clusters", "clusters")), corpus, number, seed)
    found = posterior.argmax(1)

    if missing:
        grouped = corpus.regrouped(corpus.groups, found)
        notice = f"{missing:,} of {documents:,} documents had no group, and were given the likeliest."
    else:
        sizes = np.bincount(found)
        by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        if len(by_size) < 2:
            raise InputError("no groups were found: the documents are all alike in their counted words")
        ranks = np.zeros(len(sizes), int)
        ranks[by_size] = np.arange(len(by_size))
        grouped, notice = corpus.regrouped(list(map(str, by_size)), ranks[found]), _notice(corpus, len(by_size))
    rows = fit_rows(grouped, options.get("aspects", "auto"), options.get("kinds"), None, options)
    if not missing:
        grouped = grouped.regrouped(name_groups(grouped, rows.kinds), grouped.group_ids)
    # The setting goes wherever the corpus does, so that its groups are never tested on the text that made them.
    settings = corpus.settings | {"find_groups": number or request}
    grouped = replace(grouped, settings=settings, notices=[*corpus.notices, notice])
    return grouped, replace(rows, group_probabilities=posterior.max(1))


def _latent_classes(fit: Fit) -> np.ndarray | None:
    sites = (site for site in fit.posterior.sites.values() if site.local and site.family == "Categorical")
    return next((fit.document_topics if site.mean is None else site.mean for site in sites), None)


def _notice(corpus: Corpus, groups: int) -> str:
    notice = f"{groups} groups were found in the text; --find-groups N asks for another number."
    values = defaultdict(list)
    for row in range(sampled := min(len(corpus.documents), _SAMPLED_DOCUMENTS)):
        for name, value in corpus.documents.description(row)[3].items():
            values[name].append(value)
    # Fields that most documents have, and whose values could be groups.
    fields = [
        n for n, own in values.items() if 2 * len(own) > sampled and 1 < len(set(own)) <= len(own) / _LEAST_DOCUMENTS
    ]
    if len(corpus.groups) == 1 and fields:
        notice += f" To compare groups of your own, name their field with --group-field: {', '.join(fields[:12])}."
    return notice
