"""Checkpoint -> bundle, and the checks on it."""
