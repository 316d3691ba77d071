"""What is wrong with a fit: why a step's objective was not finite, and what to warn of at the end."""

import torch

from ...results.posterior import Posterior
from ..analysis.contract import listed
from ..svi.engine import Engine


def diagnose(engine: Engine) -> str:
    """Name the first site at which something is not finite."""
    advice = "check the story's priors and formulas there"
    names = [name for block in engine.plan.blocks for name in block.parameters]
    if spoilt := [name for name in names if engine.parameters[name].isnan().any()]:  # the story may not run on these
        return f"the parameter '{spoilt[0]}' is not finite; check the priors and formulas at its site"
    free = [engine.parameters.release(name).requires_grad_() for name in names]
    trace = engine.trace()
    for site in [*trace.model.values(), *trace.guide.values()]:
        if site is trace.words:
            continue
        density = site.log_prob().sum()
        if not site.value.isfinite().all():
            return f"the value of the site '{site.name}' is not finite; {advice}"
        if site.name in engine.plan.conjugate:
            density = torch.stack([tensor.sum() for tensor in site.tensors()]).sum()
        if not density.isfinite():
            return f"the log density of the site '{site.name}' is not finite; {advice}"
        if free and density.requires_grad:
            gradients = torch.autograd.grad(density, free, create_graph=True, materialize_grads=True)
            if not all(gradient.isfinite().all() for gradient in gradients):
                return f"the gradient at the site '{site.name}' is not finite; {advice}"
            slopes = [gradient.sum() for gradient in gradients if gradient.requires_grad]
            bends = torch.autograd.grad(slopes, free, retain_graph=True, materialize_grads=True) if slopes else ()
            if site.name in engine.plan.points and not all(bend.isfinite().all() for bend in bends):
                return (
                    f"the estimate of the site '{site.name}' has run to where its density is unbounded; give it a "
                    "posterior with `normal`, or use `point`, which takes the mode in unconstrained coordinates"
                )
    weights, tables = engine.plan.likelihood.inputs(trace.words.fn, engine.data)
    sources = [*engine.plan.dependencies.weights, *engine.plan.dependencies.tables]
    inputs = [(value, names) for value, names in zip([*weights, *tables], sources, strict=True) if value is not None]
    suspects = {name for value, names in inputs if not value.isfinite().all() for name in names}
    origin = f" in what it computes from {listed(sorted(suspects))}" if suspects else ""
    return f"the site '{trace.words.name}' is not finite{origin}; {advice}"


def topic_warnings(posterior: Posterior, chosen: bool) -> list[str]:
    """Warn of dead and twin topics: of any if the user has `chosen` their number, and otherwise if most are."""
    dead, twins = len(posterior.dead_topics), len(posterior.twin_topics)
    total = len(posterior.distributions.topic_words)
    if dead + twins <= (0 if chosen else total / 2):  # a few spare topics that nobody asked for do no harm
        return []
    faults = [f"{dead} of {total} topics are dead (next to no word comes from them)"] * bool(dead)
    faults += [f"{twins} of {total} topics are twins (all but copies of others)"] * bool(twins)
    return [f"{', and '.join(faults)}; try fewer --topics{', or smaller priors' * bool(twins)}"]


def scale_warnings(engine: Engine, pooled: bool) -> list[str]:
    """Warn of learned scales that have collapsed to zero, or were fitted to point estimates, which leads there."""
    plan, warnings = engine.plan, []
    unpooled = plan.unpooled | {n: below for n, below in plan.pooling.scales.items() if n in plan.scales and not pooled}
    for name, points in unpooled.items():
        warnings.append(
            f"'{name}' was fitted to point estimates of {listed(sorted(points)[:3])}, which draws it towards zero; "
            "give them a `normal` posterior in the guide"
        )
    learned = [name for name in plan.pooling.scales if name not in unpooled]
    sites = engine.trace().model if learned else {}
    for name in learned:
        below = [sites[n] for n in plan.dependencies.children(name) or plan.pooling.scales[name]]
        below = [site for site in below if site.unbounded and not site.observed and hasattr(site.base, "loc")]
        if not below or (name in sites and name not in plan.scales and not plan.dependencies.in_likelihood(name)):
            continue
        # Twice this is the number of values that the words decide. By chance it is about the root of their number.
        decided = sum((site.fn.log_prob(site.base.loc) - site.fn.log_prob(site.value)).sum() for site in below)
        if 2 * decided < max(1, sum(site.value.numel() for site in below) ** 0.5):
            warnings.append(
                f"the scale '{name}' has collapsed: the words show next to no variation in "
                f"{listed(sorted(site.name for site in below)[:3])}, so its value says only that it is small"
            )
    return warnings
