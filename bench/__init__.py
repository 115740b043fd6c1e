"""Benchmarks of the edgewise command. See README.md."""
