"""A bundle: its manifest, its graphs, their checks, and the devices that run them."""
