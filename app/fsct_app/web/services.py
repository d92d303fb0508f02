"""What the routes of every tab share. A route gets it by an argument of type `ServicesDep`."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from fsct_app.session import Studio
from fsct_app.web.activity.analysis import Recordings
from fsct_app.web.activity.jobs import Jobs
from fsct_app.web.activity.messages import Messages


class Services:
    """`scratch` is a private folder for uploads and downloads, which goes when the app ends."""

    def __init__(self, studio: Studio, scratch: Path) -> None:
        self.studio = studio
        self.library = studio.library
        self.scratch = scratch
        self.messages = Messages(studio.library)
        self.jobs = Jobs(scratch, self.messages)
        self.recordings = Recordings(studio, scratch)


async def _services(connection: HTTPConnection) -> Services:
    return connection.app.state.services


ServicesDep = Annotated[Services, Depends(_services)]
