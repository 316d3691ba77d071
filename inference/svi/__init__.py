"""One step of variational inference.

`engine` traces the story, has the counts swept, and moves each site as the plan says: `dirichlet` and `gamma` in closed
form, MAP sites by `newton`, and the rest by Adam. `elbo` is the objective that they climb.
"""
