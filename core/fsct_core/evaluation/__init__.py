"""Accuracy over episodes, and its report."""
