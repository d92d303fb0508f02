"""The activity bar: jobs under way, and messages on what was done. All open pages share them."""
