"""Measure a checkpoint or a bundle on episodes of classes that are new to it."""
