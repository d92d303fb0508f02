"""Coaching. It takes results and times, and knows of no camera, window or browser."""
