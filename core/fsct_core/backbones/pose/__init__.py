"""The default backbone: BlazePose, and the learned embedding of its landmarks."""
