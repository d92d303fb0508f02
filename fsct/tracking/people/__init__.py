"""Several people at once: finding them all, following them, and telling them apart."""
