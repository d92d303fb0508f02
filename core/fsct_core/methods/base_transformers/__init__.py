"""BaseTransformers: the rule, and the choice of base classes that it may query."""
