"""Draw assets/demo.mp4: a figure that flows through starter poses, with one fault to be cued."""

from dataclasses import replace
from pathlib import Path

from fsct.mannequin import STANCES, film
from fsct.media.video import recording

_WARRIOR = STANCES["warrior"]
HOLDS = [
    (STANCES["mountain"], 2.5),
    (STANCES["tree"], 4),
    (replace(_WARRIOR, left_arm=(52, 52)), 4),
    (_WARRIOR, 3),
    (STANCES["triangle"], 4),
    (STANCES["goddess"], 4),
    (STANCES["mountain"], 0.5),
]

if __name__ == "__main__":
    with recording(Path(__file__).parents[1] / "assets/demo.mp4") as recorder:
        for frame, seconds in film(HOLDS):
            recorder.write(frame, seconds)
