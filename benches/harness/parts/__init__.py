"""The benchmarks. Each has a `run` that prints its tables."""
