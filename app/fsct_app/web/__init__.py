"""The web app: a Gradio page whose tabs have routes of their own, and a socket for frames."""

from fsct_app.web.access import listening as listening  # until the command imports it from there
