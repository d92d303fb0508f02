"""Measurements. docs/results.md has their figures."""
