"""The groups of a collection that has none: a Gaussian mixture over the documents' LSA vectors.

Each document draws a cluster, and then its vector from that cluster's centre and a covariance that all clusters share.
A mixture over the words themselves finds worse groups, since each document's pet words choose its cluster. A document
whose group is known can draw only that one.
"""

import pyro
import pyro.distributions as dist
import torch

from differentia.models import Story, point
from differentia.models.core.vectors import Vectors


def model(data: Vectors, spread: float = 1.0) -> None:
    clusters, dimensions = data.start.shape
    with pyro.plate("clusters", clusters):
        centres = pyro.sample("centres", dist.Normal(torch.zeros(dimensions), spread).to_event(1))
    log_scales = pyro.sample("log_scales", dist.Normal(data.start_scales.log(), 1.0).to_event(1))
    with pyro.plate("documents", len(data.values)):
        cluster = pyro.sample("cluster", dist.Categorical(data.allowed), infer={"enumerate": "parallel"})
        pyro.sample("vector", dist.Normal(centres[cluster], log_scales.exp()).to_event(1), obs=data.values)


def guide(data: Vectors) -> None:
    with pyro.plate("clusters", len(data.start)):
        pyro.sample("centres", point("centres", data.start))
    pyro.sample("log_scales", point("log_scales", data.start_scales.log()))


story = Story(model, guide)
