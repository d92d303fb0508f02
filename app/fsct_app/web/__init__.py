"""The web app: a Gradio page whose tabs have routes of their own, and a socket for frames."""
