"""What a story's trace says, found once before the first step.

`probe` runs the story on a few documents at random `values`, under `handlers`, and reads its `dependencies` and its use
of `metadata`; `contract` refuses what cannot be fitted; `conjugacy` finds the sites with a closed-form update, and
`hierarchy` the learned scales; `autoguide` covers the sites that the guide leaves out; `planner` puts each site's
update in a `plan`. Whenever a story runs, `modules` stands in for its networks' weights, and `additive` keeps its large
sums of deviations unbuilt.
"""
