"""Analyse a recorded video."""
