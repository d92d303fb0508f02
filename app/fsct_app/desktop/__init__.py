"""`fsct live`: the coach in a desktop window."""
