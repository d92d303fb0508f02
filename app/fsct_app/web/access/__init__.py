"""Who can reach the app: where it listens, and which requests it admits."""
