"""What the Poses tab shows: a card for each pose, a page at a time, and the pictures on them."""

import io
import math
from functools import cache

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse, Response
from PIL import Image

import fsct
from fsct import mannequin
from fsct.coaching import starters
from fsct.library.names import MAX_NAME, caseless, look_up, tidy
from fsct_app.views.rendering import render
from fsct_app.web.services import ServicesDep

_POSES_PER_PAGE = 20
_EXAMPLES_SHOWN = 60  # of a pose, the newest

router = APIRouter()


@router.get("/poses", response_class=HTMLResponse)
def gallery(app: ServicesDep, search: str = "", page: int = 1, turn_to: str = "") -> str:
    return cards(app.library, search[:MAX_NAME], page, turn_to[:MAX_NAME])


def cards(library: fsct.Library, search: str = "", page: int = 1, turn_to: str = "") -> str:
    """If there is a pose `turn_to`, its page is shown, whatever the search."""
    totals = library.poses
    found = [pose for pose in totals if caseless(tidy(search)) in caseless(pose)]
    if wanted := turn_to and look_up(tidy(turn_to), totals):
        if wanted not in found:
            search, found = "", list(totals)
        page = found.index(wanted) // _POSES_PER_PAGE + 1
    pages = max(math.ceil(len(found) / _POSES_PER_PAGE), 1)
    page = min(max(page, 1), pages)
    shown = found[(page - 1) * _POSES_PER_PAGE :][:_POSES_PER_PAGE]
    examples = {pose: library.example_ids(pose, _EXAMPLES_SHOWN) for pose in shown}
    unusable = library.unusable()
    return render(
        "poses/gallery.html",
        poses={pose: ids for pose, ids in examples.items() if ids},  # unless deleted just now
        strays={pose: library.strays(pose) for pose in shown},
        totals=totals,
        unusable=unusable,
        needed_bundle=library.needed_bundle() if unusable else None,
        revision=library.revision,
        longest=MAX_NAME,
        search=search,
        page=page,
        pages=pages,
        turned=turn_to if wanted else "",
    )


@router.get("/examples/{example_id}")
def example_picture(app: ServicesDep, example_id: int) -> Response:
    """Its photo, or else a drawing of its landmarks."""
    example = app.library.example(example_id)
    if example and example.picture:
        return Response(example.picture, media_type="image/jpeg")
    if example and example.body is not None:
        return Response(_png(mannequin.portrait(example.body)), media_type="image/png")
    raise HTTPException(404)


@router.get("/starters/{pose}")
def starter_picture(pose: str) -> Response:
    if pose not in starters.poses():
        raise HTTPException(404)
    return Response(_starter_png(pose), media_type="image/png")


@cache
def _starter_png(pose: str) -> bytes:
    return _png(mannequin.portrait(starters.poses()[pose][0]))


def _png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
