"""The analysis of a story's trace, made once before the first step. Its result is a `Plan`: one update for each site.

| module | does |
| --- | --- |
| `handlers`, `modules` | run a model or guide on chosen values, with private parameters and network weights |
| `probe`, `guide_probe`, `values` | trace the model and the guide on a few documents at random values |
| `contract` | refuse what cannot be fitted, naming the site |
| `dependencies`, `metadata` | find what each site depends on: other sites, and the documents' fields |
| `conjugacy`, `hierarchy`, `kinks` | find closed-form updates, learned scales, and priors that are not smooth |
| `autoguide` | make a posterior for each site that the guide leaves out |
| `planner`, `grouping`, `plan` | choose each site's update, and group the parameters into blocks |
| `additive` | keep large sums of deviations unbuilt |
"""
