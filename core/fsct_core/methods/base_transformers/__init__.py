"""BaseTransformers: the rule with its bank, and the ways to find related base classes."""
