"""Why a step's objective was not finite."""

import torch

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
        if site.name in engine.plan.linear:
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
    weights, tables = engine.likelihood.inputs(trace.words.fn, engine.data)
    inputs = zip(
        [*weights, *tables], [*engine.plan.dependencies.weights, *engine.plan.dependencies.tables], strict=True
    )
    suspects = {name for value, names in inputs if value is not None and not value.isfinite().all() for name in names}
    origin = f" in what it computes from {', '.join(map(repr, sorted(suspects)))}" if suspects else ""
    return f"the site '{trace.words.name}' is not finite{origin}; {advice}"
