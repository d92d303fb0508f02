"""One person in front of one camera. The web app and the desktop window both use a `Session`."""

from fsct_app.session.session import Session
from fsct_app.session.studio import Studio

__all__ = ["Session", "Studio"]
