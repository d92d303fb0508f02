"""One camera and whoever is in front of it, for both the web app and the desktop window."""

from fsct_app.session.session import Session
from fsct_app.session.studio import Studio

__all__ = ["Session", "Studio"]
