"""What a story's trace says, found once before the first step.

`probe` runs the story on a few documents under `handlers` and reads its `dependencies`; `contract` refuses what cannot
be fitted; `conjugacy` finds the sites with a closed-form update; `autoguide` covers those that the guide leaves out;
`plan` records each site's update.
"""
