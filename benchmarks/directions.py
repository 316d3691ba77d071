"""How often outcomes get a direction, and the one that people judged.

    python benchmarks/directions.py judged.jsonl

Each line has `id`, `group`, `title`, `text`, and `results`: a list of `outcome` and `direction`.
"""

import sys

import pandas as pd

import differentia


def main(path):
    records = pd.read_json(path, lines=True, dtype={"id": str})
    comparison = differentia.compare(records[["id", "group", "title", "text"]], aspects="trials")
    analyzer, entries = comparison.corpus.analyzer, comparison.evidence().dropna(subset="direction")

    def words(text):
        return set(comparison.corpus.word_ids(text).tolist()) or set(analyzer.tokens(text))

    rows = []
    for record in records.itertuples():
        own = entries[entries.document == record.id]
        for result in record.results:
            judged = words(result["outcome"])
            # The entry whose words overlap most with the judged outcome's, by at least a third.
            shares = own.term.map(lambda term, judged=judged: len(words(term) & judged) / len(words(term) | judged))
            ours = own.direction[shares.idxmax()] if len(own) and shares.max() >= 1 / 3 else "none"
            rows.append((result["direction"], ours))
    table = pd.DataFrame(rows, columns=["judged", "given"])
    print(pd.crosstab(table.judged, table.given))


if __name__ == "__main__":
    main(sys.argv[1])
