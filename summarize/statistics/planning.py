"""From a corpus and the options `cluster` and `adjust` to a design. None chooses from the metadata; False is off."""

import difflib
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ...corpus.assembly.notices import counted
from ...corpus.corpus import Corpus
from ...corpus.errors import InputError
from .arrays import divided, renumbered, summing
from .confounders import Scan
from .design import Design, are_major
from .fields import NESTED, cluster_codes, listed, strata_of
from .q_values import ranks_differ

MAX_GROUPS = 300

Cluster = str | bool | None
Adjust = str | Sequence[str] | bool | None


def make_design(corpus: Corpus, cluster: Cluster = None, adjust: Adjust = None, against: int | None = None) -> Design:
    """Return the design for comparing a corpus's groups.

    Args:
        cluster: The field whose values are the independent observations. None takes one that is nested in the groups.
            Documents with similar texts are clustered too, unless this is False.
        adjust: The fields to hold equal. None takes the year, if the groups differ in it but overlap. The test of the
            groups also holds the documents' length equal, unless this is False.
        against: The group that every other is compared with.
    """
    if len(corpus.groups) > MAX_GROUPS:
        raise InputError(
            f"{len(corpus.groups):,} groups are too many to compare: the limit is {MAX_GROUPS}. "
            "Choose or merge some with --groups or --ranges, or use a coarser field"
        )
    if corpus.settings.get("find_groups"):
        return Design.untested(corpus.group_ids, len(corpus.groups))
    groups, notices, fields = corpus.group_ids, list[str](), _fields(cluster, adjust)
    excluded, shared = _shared_works(corpus)
    design = Design(groups, len(corpus.groups), excluded=excluded, shared=shared, equal_lengths=adjust is not False)
    if design.equal_lengths and ranks_differ(lengths := corpus.counts.sum(1), groups):
        design = replace(design, mean_lengths=divided(np.bincount(groups, lengths), np.bincount(groups)))
    notices += _group_notices(corpus, design)
    # A stray label must not decide what is done for the other groups.
    scan = Scan(corpus, groups, design.tested & are_major(np.bincount(groups, design.tested))[groups])
    is_named = isinstance(cluster, str)
    if cluster is None:
        cluster, too_coarse = scan.nested()
        if too_coarse and cluster is None:
            notices.append(
                f"Each value of {too_coarse[0]!r} keeps to one group, and they are too few to test. The result holds "
                "for these values, and need not for others."
            )
    design = _clustered(design, corpus, cluster, notices if is_named else [])
    if adjust is None:
        differs, overlaps = scan.year(design)
        fields = ["year"] if overlaps else []
        if differs and not overlaps:
            notices.append("The groups hardly overlap in 'year', so what sets them apart may be a change over time.")
    design = _stratified(design, corpus, fields, notices)
    if adjust:
        _check_overlap(corpus, design, against)
    if uneven := [name for name in scan.uneven() if name not in (*fields, design.cluster)]:
        also = f" They also differ in {listed(uneven[1:])}." if uneven[1:] else ""
        flags = " ".join(f"--adjust {shlex.quote(name)}" for name in (*fields, uneven[0]))
        notices.append(f"The groups differ sharply in {uneven[0]!r}; {flags} holds it equal.{also}")
    return replace(design, notices=tuple(notices))


def check_design(corpus: Corpus, cluster: Cluster = None, adjust: Adjust = None) -> None:
    """Refuse too many groups or an unusable field before a long fit. The automatic choices cannot fail."""
    if cluster or adjust or len(corpus.groups) > MAX_GROUPS:
        make_design(corpus, cluster, adjust)


def time_design(
    corpus: Corpus, periods: np.ndarray, times: np.ndarray, cluster: Cluster = None, adjust: Adjust = None
) -> Design:
    """Return the design for trends, whose groups are the periods. A work that is in several groups counts once.

    Args:
        periods: Each document's period.
        times: Each period's time.
        cluster: As in `make_design`, but None takes a field whose values each keep to a stretch of time.
        adjust: The fields to hold equal between the periods. None takes none.
    """
    fields, notices = _fields(cluster, adjust), list[str]()
    repeated = ~np.isin(np.arange(len(periods)), np.unique(corpus.works, return_index=True)[1])
    design = Design(periods, len(times), excluded=repeated if repeated.any() else None)
    if cluster is None and (cluster := Scan(corpus, periods, design.tested).brief(times[periods])):
        notices.append(
            f"Documents with the same {cluster!r} are close in time, so each of its values counts as one observation. "
            "--cluster none counts documents."
        )
    design = _stratified(_clustered(design, corpus, cluster, notices), corpus, fields, notices)
    if design.similar:
        notices.append(f"{counted(design.similar)} closely resemble others; each such set counts once.")
    if not design.matched.any():
        raise InputError(f"the periods do not overlap in {listed(fields)} at all, so they cannot be adjusted for it")
    return replace(design, notices=tuple(notices))


def _fields(cluster: Cluster, adjust: Adjust) -> list[str]:
    """Check both options, and return the fields that `adjust` names."""
    if not (cluster is None or cluster is False or isinstance(cluster, str)):
        raise InputError(f"cluster must be the name of one field, None or False, not {cluster!r}")
    names = [adjust] if isinstance(adjust, str) else [] if adjust is None or adjust is False else adjust
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise InputError(f"adjust must be the name of a field, a list of names, None or False, not {adjust!r}")
    return list(dict.fromkeys(names))


def _shared_works(corpus: Corpus) -> tuple[np.ndarray | None, int]:
    """Return a mask of the documents that are no evidence because another group has them too, and the number of works.

    A group that lies wholly within another keeps its documents, and is thus compared with the rest of that group.
    """
    works, groups = renumbered(corpus.works), corpus.group_ids
    holds = ((summing(groups, len(corpus.groups)) @ summing(works).T) > 0).astype(np.int64)  # groups x works
    is_shared = holds.sum(0) > 1
    if not is_shared.any():
        return None, 0
    common = (holds @ holds.T).toarray()
    is_within = (common == common.diagonal()[:, None]) & (common < common.diagonal())  # the row's, in the column's
    # A document stays if every other group that has it contains its whole group.
    rows = np.flatnonzero(is_shared[works])
    around = holds.T.tocsr()[works[rows]].multiply(is_within[groups[rows]]).sum(1)
    excluded = np.zeros(len(works), bool)
    excluded[rows] = around < holds.sum(0)[works[rows]] - 1
    return excluded, int(is_shared.sum() - len(np.unique(works[rows[~excluded[rows]]])))


def _group_notices(corpus: Corpus, design: Design) -> Iterator[str]:
    names, sizes = np.array(corpus.groups, object), np.bincount(design.group_ids, minlength=design.num_groups)
    tested = np.bincount(design.group_ids, design.tested, design.num_groups)
    if len(empty := names[(tested == 0) & (sizes > 0)]):
        yield f"Every document of {listed(empty.tolist())} is in another group too, so none is left to test."
    if len(inner := np.unique(design.group_ids[design.tested & np.isin(corpus.works, corpus.works[~design.tested])])):
        yield f"{listed(names[inner].tolist())} lies wholly within another group, and is compared with the rest of it."
    is_major = are_major(sizes)
    for name, size in zip(names[~is_major], sizes[~is_major], strict=True):
        for near in difflib.get_close_matches(name, names[is_major].tolist(), 1, 0.75) if size else ():
            yield f"{name!r} has only {counted(size)}. If it is a misspelling of {near!r}, --groups merges them."


def _clustered(design: Design, corpus: Corpus, name: Cluster, notices: list[str]) -> Design:
    """Join the documents that share a value of the field, or whose texts are similar."""
    if name is False:
        return design
    size, groups = len(design.group_ids), design.group_ids
    families = renumbered(np.where(design.tested, corpus.families, -1 - np.arange(size)))
    # Texts that nearly all of a group resembles come from a form, and are what that group is.
    cells = renumbered(families, groups)
    in_cell = np.bincount(cells)[cells]
    is_form = np.isin(
        families, families[(in_cell > 1) & (in_cell >= NESTED * np.bincount(groups, design.tested)[groups])]
    )
    is_similar = (np.bincount(families)[families] > 1) & ~is_form
    links = [summing(families, weights=is_similar * 1.0)]
    if isinstance(name, str):
        column = corpus.metadata_column(name)
        codes = cluster_codes(column)
        links.append(summing(np.maximum(codes, 0), weights=(codes >= 0) * 1.0))
        if lists := sum(";" in value for value in column if value):
            notices.append(f"{name!r} is a list in {counted(lists)}, and its first entry is taken as the cluster.")
        if missing := int((codes < 0).sum()):
            notices.append(f"{name!r} is missing in {counted(missing)}; each counts as a cluster of its own.")
    elif not is_similar.any():
        return design
    values = sparse.vstack(links)  # values x documents, the edges of a bipartite graph
    clusters = csgraph.connected_components(sparse.block_array([[None, values.T], [values, None]]))[1][:size]
    field = name if isinstance(name, str) else None
    return replace(design, clusters=renumbered(clusters), cluster=field, similar=int(is_similar.sum()))


def _stratified(design: Design, corpus: Corpus, fields: list[str], notices: list[str]) -> Design:
    if not fields:
        return design
    columns = []
    for name in fields:
        column = corpus.metadata_column(name)
        strata, ranges = strata_of(column, name, design, len(fields))
        columns.append(strata)
        if missing := sum(not value for value in column):
            notices.append(f"{name!r} is missing in {counted(missing)}, which are compared only with one another.")
        if ranges:
            notices.append(f"{name!r} has too many values to match each, and is held equal in {ranges} ranges.")
    design = replace(design, strata=renumbered(*columns), adjust=tuple(fields))
    if unmatched := int((design.tested & ~design.matched).sum()):
        notices.append(f"The tests leave out {counted(unmatched)} whose {listed(fields)} no other group has.")
    return design


def _check_overlap(corpus: Corpus, design: Design, against: int | None) -> None:
    """Each group must share a stratum with another, and with the one that it is compared with."""
    assert design.strata is not None
    fields, matched, other = listed(design.adjust), design.matched, "any other group"
    if not design.matched.any():
        raise InputError(f"the groups do not overlap in {fields} at all, so they cannot be adjusted for it")
    if against is not None:
        matched = np.isin(design.strata, design.strata[design.group_ids == against])
        other = repr(corpus.groups[against])
    sizes, found = (np.bincount(design.group_ids, each, design.num_groups) for each in (design.tested, matched))
    if alone := [corpus.groups[group] for group in np.flatnonzero(are_major(sizes) & (sizes > 0) & (found == 0))]:
        raise InputError(f"{listed(alone)}: no overlap with {other} in {fields}, so it cannot be adjusted")
