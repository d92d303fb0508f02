"""Datasets: their splits, their checks, and the episodes drawn from them."""
