"""One step of variational inference.

`engine` traces the story, has its likelihood sweep the counts, and moves each site as the plan says: `dirichlet` and
`gamma` in closed form, MAP sites by `newton`, and the rest by `adam`. `elbo` is the objective that they climb.
Scales are fitted to the `spread` of a Laplace approximation, which comes from `curvature`, at their own `pace`.
"""
