"""The tabs' routes, a file for each. A tab also has a script in `static/`, and templates."""
