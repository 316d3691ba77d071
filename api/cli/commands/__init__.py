"""One module a command, each with its `USAGE`, its groups of `FLAGS`, and `run(args)`."""
