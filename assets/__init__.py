"""The default checkpoint and bundle, and the starter poses."""
