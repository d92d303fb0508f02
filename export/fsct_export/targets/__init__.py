"""What each target adds to a bundle."""
