"""Which words mark a group: `ranking` orders them, `phrases` joins them, and `evidence` gives each its figures."""
