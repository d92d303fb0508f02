"""Pictures and videos as people save them, read into upright RGB arrays."""
