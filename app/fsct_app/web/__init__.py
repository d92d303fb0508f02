"""The web app: a Gradio page, with a socket of its own for frames."""
