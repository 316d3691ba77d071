"""The summarizers that He, Li and Zhuge (2016) compare with. None of them needs a fitted story."""

from ...task import Selector
from .discriminative import dss
from .dominating import cds
from .generic import centroid, lexrank, mmr

BASELINES: dict[str, Selector] = {"centroid": centroid, "lexrank": lexrank, "mmr": mmr, "dss": dss, "cds": cds}

__all__ = ["BASELINES"]
