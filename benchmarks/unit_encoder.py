"""Would a sentence encoder find more links: by its cosine alone, or as further evidence inside the story?

pip install sentence-transformers
python benchmarks/unit_encoder.py LABELS.jsonl [--encoder NAME_OR_FOLDER] [--vectors FILE.npy]

Links to each set's first document count. The story is the bundled one, with one factor added.
"""

import argparse
from pathlib import Path

import numpy as np

from differentia import find_units
from differentia.evaluation.units.cases import read_unit_cases
from differentia.evaluation.units.metrics import link_counts, link_f1, link_f1_interval
from differentia.models import Story, story_source
from differentia.results.units import links_of

LINKS = '        link = pyro.sample("links", dist.Categorical(odds))\n'
FACTOR = '        pyro.factor("meaning", (link > 0) * {weight} * (cosines(pairs) - pairs.mean(cosines(pairs)) - 0.2))\n'


def story_with(vectors: dict[str, np.ndarray], weight: float) -> Story:
    """A link is likelier where its cosine stands out in its pair of documents."""
    import torch

    def cosines(pairs):
        table = np.array([vectors[text] for text in pairs.texts])
        return torch.from_numpy((table @ table.T)[pairs.source.index, pairs.retold.index])

    names = {"cosines": cosines}
    exec(story_source("units").replace(LINKS, LINKS + FACTOR.format(weight=weight)), names)
    return names["story"]


def embed(texts: list[str], encoder: str, cache: Path | None) -> dict[str, np.ndarray]:
    if cache and cache.exists():
        return dict(zip(texts, np.load(cache), strict=True))
    from sentence_transformers import SentenceTransformer

    table = SentenceTransformer(encoder).encode(texts, normalize_embeddings=True)
    if cache:
        np.save(cache, table)
    return dict(zip(texts, table, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--vectors", type=Path, help="keep these labels' vectors here for the next run")
    parser.add_argument("--weight", type=float, default=4.0, help="of the cosine, in log odds")
    args = parser.parse_args()
    cases = read_unit_cases(args.labels)
    vectors = embed(sorted({t for case in cases for own in case.documents for t in own}), args.encoder, args.vectors)

    def count(find) -> np.ndarray:
        sides = ((find(case.documents), links_of(unit.sentences for unit in case.gold)) for case in cases)
        return np.array([link_counts(*({link for link in side if link[0][0] == 0} for side in own)) for own in sides])

    def above(documents: list[list[str]], threshold: float) -> set:
        first, *others = (np.array([vectors[text] for text in document]) for document in documents)
        found = (np.argwhere(first @ other.T > threshold).tolist() for other in others)
        return {((0, i), (d, j)) for d, own in enumerate(found, 1) for i, j in own}

    default, story = count(lambda documents: find_units(documents).links()), story_with(vectors, args.weight)
    alone = max((count(lambda documents, t=t: above(documents, t / 50)) for t in range(15, 45)), key=link_f1)
    inside = count(lambda documents: find_units(documents, model=story).links())
    print(f"default: link F1 {link_f1(default):.3f}")
    for name, counts in ("cosine at its best threshold", alone), ("inside the story", inside):
        ranges = (" to ".join(f"{end:.3f}" for end in link_f1_interval(counts, other)) for other in (None, default))
        f1 = link_f1(counts)
        print(f"{name}: {f1:.3f} ({next(ranges)}), gain {f1 - link_f1(default):+.3f} ({next(ranges)})")


if __name__ == "__main__":
    main()
