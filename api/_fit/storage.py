"""A fit as one safetensors file with JSON inside: arrays and plain values, never code."""

import json
import sys
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any

import numpy as np

from .._version import __version__
from ..corpus import Corpus
from ..corpus.errors import InputError
from ..corpus.storage.arrayfile import read_arrays, write_arrays
from ..corpus.storage.local_paths import without_folders
from ..results.aspects import SentenceAspects
from ..results.concepts import ConceptKinds
from ..results.distributions import Distributions
from ..results.posterior import Posterior, SitePosterior
from .rows import Rows

KIND = "fit"
FORMAT = 3

Arrays = dict[str, np.ndarray]

# The fields that stand in the header as they are. Older formats lack those that have defaults.
_SITE_FIELDS = "family", "update", "local", "plates", "axes"
_POSTERIOR_FIELDS = "inference", "objective", "converged", "dead_topics", "twin_topics", "levels"


@dataclass(frozen=True)
class Unsaved:
    """Stands for a story's argument, such as a function, that a file cannot hold."""

    description: str


def write_fit(
    path: str | PathLike[str], corpus: Corpus, posterior: Posterior, settings: dict[str, Any], rows: Rows
) -> None:
    corpus_arrays, corpus_header = corpus.to_arrays()
    arrays = _within("corpus", corpus_arrays) | _within("parameters", posterior.parameters)
    arrays["history"] = np.asarray(posterior.history, dtype=np.float64)
    optional = {"document_topics": posterior.document_topics, "group_probabilities": rows.group_probabilities}
    for number, site in enumerate(posterior.sites.values()):
        arrays |= _within(f"sites/{number}/parameters", site.parameters)
        optional[f"sites/{number}/mean"] = site.mean
    arrays |= {name: np.asarray(array) for name, array in optional.items() if array is not None}
    header = {
        "kind": KIND,
        "format": FORMAT,
        "written_by": __version__,
        "corpus": corpus_header,
        "settings": without_folders({name: describe(value) for name, value in settings.items()}),
        "sites": [{"name": name} | _values(site, _SITE_FIELDS) for name, site in posterior.sites.items()],
        "arguments": {name: _pack(name, value, arrays) for name, value in posterior.arguments.items()},
        "distributions": _pack_record("distributions", posterior.distributions, arrays),
        "rows": {"request": describe(rows.request), "notices": rows.notices},
        "aspects": rows.aspects and _pack_record("aspects", rows.aspects, arrays),
        "kinds": rows.kinds and _pack_record("kinds", rows.kinds, arrays),
    }
    write_arrays(path, arrays, header | _values(posterior, _POSTERIOR_FIELDS))


def read_fit(path: str | PathLike[str]) -> tuple[Corpus, Posterior, dict[str, Any], Rows | None]:
    arrays, header = read_arrays(path)
    if header.get("kind") != KIND:
        raise InputError(f"{path} is not a saved fit; `differentia fit` and `Fit.save` write those")
    if isinstance(header.get("format"), int) and header["format"] > FORMAT:
        raise InputError(
            f"{path} is in the newer format {header['format']}, from differentia {header.get('written_by')}; "
            f"version {__version__} reads format {FORMAT}. Upgrade differentia to load it"
        )
    try:
        corpus = Corpus.from_arrays(_inside("corpus", arrays), header["corpus"])
        posterior = _read_posterior(arrays, header)
        _check_shapes(corpus, posterior.distributions)
        rows = _read_rows(arrays, header) if header["format"] >= 3 else None
        settings = header["settings"] | {name: header["settings"][name] for name in ("model", "built_in")}
    except KeyError as error:
        raise InputError(f"{path} is damaged: it lacks {error}") from error
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"{path} is damaged: {error}") from error
    return corpus, posterior, settings, rows


def describe(value: Any) -> Any:
    """Return a value itself if JSON can hold it, else a few words about it."""
    if isinstance(value, Unsaved):
        return value.description
    if isinstance(value, np.generic):
        value = value.item()
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        if isinstance(value, float):
            return str(value)
        shape = getattr(value, "shape", None)
        return type(value).__name__ if shape is None else f"array of shape {tuple(shape)}"


def _pack(name: str, value: Any, arrays: Arrays) -> dict[str, Any]:
    """Return the header's entry for a story's argument. An array joins `arrays`."""
    torch = sys.modules.get("torch")  # no value is a tensor unless torch is loaded
    if torch and isinstance(value, torch.Tensor):
        arrays[f"arguments/{name}"] = value.detach().cpu().numpy()
        return {"type": "tensor"}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        arrays[f"arguments/{name}"] = value
        return {"type": "array"}
    described = describe(value)
    if isinstance(described, str) and not isinstance(value, str):
        return {"type": "unsaved", "value": described}
    return {"type": "json", "value": described}


def _unpack(name: str, entry: dict[str, Any], arrays: Arrays) -> Any:
    if entry["type"] == "tensor":
        import torch

        return torch.tensor(arrays[f"arguments/{name}"])
    if entry["type"] == "array":
        return arrays[f"arguments/{name}"]
    return Unsaved(entry["value"]) if entry["type"] == "unsaved" else entry["value"]


def _pack_record(folder: str, record: Any, arrays: Arrays) -> dict[str, Any]:
    """Return the header's entry for a dataclass of arrays and JSON values. Its arrays join `arrays`."""
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    arrays |= _within(folder, {name: value for name, value in values.items() if isinstance(value, np.ndarray)})
    return {name: value for name, value in values.items() if not isinstance(value, np.ndarray)}


def _read_rows(arrays: Arrays, header: dict[str, Any]) -> Rows:
    aspects, kinds = header["aspects"], header["kinds"]
    return Rows(
        aspects=aspects and SentenceAspects(**aspects | _inside("aspects", arrays)),
        kinds=kinds and ConceptKinds(**kinds | _inside("kinds", arrays)),
        group_probabilities=arrays.get("group_probabilities"),
        **header["rows"],
    )


def _read_posterior(arrays: Arrays, header: dict[str, Any]) -> Posterior:
    sites = {}
    for number, site in enumerate(header["sites"]):
        plain = {key: site[key] for key in _SITE_FIELDS if key in site}
        plain |= {key: tuple(site.get(key, ())) for key in ("plates", "axes")}
        parameters, mean = _inside(f"sites/{number}/parameters", arrays), arrays.get(f"sites/{number}/mean")
        sites[site["name"]] = SitePosterior(**plain, parameters=parameters, mean=mean)
    plain, levels = {key: header[key] for key in _POSTERIOR_FIELDS if key in header}, header.get("levels")
    plain["levels"] = levels and {name: tuple(values) for name, values in levels.items()}
    return Posterior(
        distributions=Distributions(**header.get("distributions", {}), **_inside("distributions", arrays)),
        sites=sites,
        parameters=_inside("parameters", arrays),
        document_topics=arrays.get("document_topics"),
        arguments={name: _unpack(name, entry, arrays) for name, entry in header["arguments"].items()},
        history=arrays["history"].tolist(),
        **plain,
    )


def _check_shapes(corpus: Corpus, distributions: Distributions) -> None:
    (documents, words), groups, topics = corpus.counts.shape, len(corpus.groups), len(distributions.topic_words)
    expected = {
        "group_words": (groups, words),
        "background": (words,),
        "topic_words": (topics, words),
        "shared_share": (documents,),
        "group_topics": (groups, topics),
    }
    for name, shape in expected.items():
        if (found := getattr(distributions, name).shape) != shape:
            raise ValueError(f"{name} has the shape {found}, not {shape}")


def _values(record: Any, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: describe(getattr(record, name)) for name in names}


def _within(folder: str, arrays: Arrays) -> Arrays:
    return {f"{folder}/{name}": np.asanyarray(array) for name, array in arrays.items()}


def _inside(folder: str, arrays: Arrays) -> dict[str, Any]:
    prefix = f"{folder}/"
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
