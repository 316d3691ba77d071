"""The table of concepts and its evidence matrix, on generated trials whose facts are known."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import differentia

DRUGS = {"zorvadine": "lower", "melitrex": "higher"}  # and what each does to tremor
SIZE = 24


def trial(drug, number, random):
    people, is_blind = int(random.integers(40, 900)), drug == "zorvadine"
    setting, weeks = random.choice(["hospital", "clinic", "community", "primary care"]), random.integers(4, 52)
    way = "no difference" if number % 4 == 0 else DRUGS[drug]
    result = f"Tremor severity was {way} with {drug} than with placebo (p = 0.0{random.integers(1, 4)})."
    if way == "no difference":
        result = f"Tremor severity did not differ between the groups (p = 0.{random.integers(2, 9)})."
    filler = " ".join("".join(random.choice(list("bdklmnprstaeiou"), 7)) for _ in range(8))
    text = (
        f"Little is known about the treatment of older adults in {setting} settings such as {filler}. "
        f"In this {'double-blind' if is_blind else 'open-label'} randomised controlled trial, {people} patients with "
        f"essential tremor were randomly assigned to receive {drug} or placebo for {weeks} weeks. "
        f"The primary outcome was tremor severity at week {weeks}. {result} "
        f"These results suggest that {drug} deserves a trial of {weeks + 52} weeks."
    )
    title = f"{drug.title()} versus placebo for {weeks} weeks, trial {number}"
    record = {"id": f"{drug}-{number}", "group": drug, "title": title, "text": text, "doi": f"10.1/{drug}{number}"}
    return record, people, way


@pytest.fixture(scope="module")
def trials():
    random = np.random.default_rng(0)
    return [trial(drug, number, random) for drug in DRUGS for number in range(SIZE)]


@pytest.fixture(scope="module")
def comparison(trials):
    return differentia.compare([record for record, _, _ in trials], aspects="trials", topics=2, cluster=False)


def cell(comparison, row, group):
    (found,) = (c for r in comparison.aspects if r.name == row for c in r.cells if c.group == group)
    return found


def entry(comparison, row, group, term):
    (found,) = (word for word in cell(comparison, row, group).words if word.shown.lower() == term)
    return found


def test_every_count_and_tally_can_be_recomputed_from_the_matrix(comparison):
    entries, checked = comparison.evidence(), 0
    for row in (row for row in comparison.aspects if row.lists_concepts):
        for group in row.cells:
            for word in group.words:
                same = entries[(entries.aspect == row.name) & (entries.term == word.shown)]
                own = same[same.group == group.group]
                assert (word.documents, word.other_documents) == (own.document.nunique(), len(same) - len(own))
                tally = {way: count for way, count in (word.directions or {}).items() if count}
                assert tally == own.direction.value_counts().to_dict()
                checked += 1
    assert checked >= 10


def test_shared_things_and_absences_show(comparison):
    for drug in DRUGS:
        placebo = entry(comparison, "comparator", drug, "placebo")
        assert (placebo.documents, placebo.q_value) == (SIZE, 1)
        assert entry(comparison, "intervention", drug, drug).documents == SIZE
    present, absent = (entry(comparison, "design", drug, "double-blind") for drug in DRUGS)
    assert (present.documents, absent.documents, absent.ratio) == (SIZE, 0, 0)
    assert fisher_exact([[SIZE, 0], [0, SIZE]]).pvalue <= absent.q_value * 1.001 < 0.05


def test_each_paper_has_its_size_and_its_direction_with_their_sentences(comparison, trials):
    entries = comparison.evidence().set_index(["document", "aspect"]).sort_index()
    for record, people, way in trials:
        size, outcome = (entries.loc[[(record["id"], row)]].iloc[0] for row in ("participants", "outcomes"))
        assert size.term == str(people) and f"{people} patients" in size.sentence
        assert (outcome.term.lower(), outcome.direction) == ("tremor severity", way)
        assert outcome.sentence.startswith("Tremor severity") and outcome.sentence in record["text"]
    sizes = [people for record, people, _ in trials if record["group"] == "melitrex"]
    assert cell(comparison, "design", "melitrex").participants.median == np.median(sizes)


def test_the_files_hold_the_matrix(comparison, trials, tmp_path):
    papers = comparison.documents()
    assert papers.doi.tolist() == [record["doi"] for record, _, _ in trials]
    assert papers.participants.tolist() == [people for _, people, _ in trials]
    comparison.save_matrix(tmp_path / "matrix.csv")
    assert pd.read_csv(tmp_path / "matrix.csv").sentence.tolist() == comparison.evidence().sentence.tolist()
    comparison.save_matrix(tmp_path / "matrix.xlsx")
    assert openpyxl.load_workbook(tmp_path / "matrix.xlsx")["Papers"].max_row == len(trials) + 1


def test_a_saved_fit_gives_the_same_table_without_torch(comparison, tmp_path, python):
    comparison.fit.save(tmp_path / "trials.fit")
    assert differentia.compare(tmp_path / "trials.fit", cluster=False).evidence().equals(comparison.evidence())
    script = "import sys, differentia; print(differentia.compare('trials.fit')); print('torch' in sys.modules)"
    out = python("-c", script).out
    assert "double-blind" in out.lower() and out.endswith("False\n")


def test_a_protocol_has_no_finding_and_one_paper_shows_what_only_it_uses(trials):
    draft = (
        "Little is known about falls in older adults. In this randomised controlled trial, 80 patients with essential "
        "tremor will be randomly assigned to receive acupuncture or placebo. The primary outcome will be tremor "
        "severity. The results will show whether it is significantly better."
    )
    records = [record for record, _, _ in trials] + [{"id": "draft", "group": "draft", "text": draft}]
    comparison = differentia.compare(records, aspects="trials", topics=2)
    findings = comparison.documents().set_index("document").finding
    assert findings.isna().to_dict() == {record["id"]: record["id"] == "draft" for record in records}
    assert entry(comparison, "intervention", "draft", "acupuncture").other_documents == 0
    assert entry(comparison, "comparator", "draft", "placebo").other_documents == len(trials)
