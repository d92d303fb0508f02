"""Taught poses: their storage, their prototypes, and the label that they give."""
