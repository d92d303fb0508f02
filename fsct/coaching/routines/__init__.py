"""Routines: their file, their place in a library, and leading someone through one."""
