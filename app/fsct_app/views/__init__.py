"""What is shown: a frame's view, and its drawing as pixels, HTML or SVG."""
