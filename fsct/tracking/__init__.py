"""Find a person in a photo, and follow them through a video."""
