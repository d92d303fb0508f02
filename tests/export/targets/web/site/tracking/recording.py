"""Film the scenes of cases.json, and record how Python's tracker follows them.

A scene lasts some `frames`. Its `figures` are those of tests/fsct/tracking/scenes.py; one may be
`alive`, or walk `to` another place. It may also have a `fault` of the networks, a camera that
`pans` so many pixels a frame, a `dark` room, a `narrow` picture, another `step` of the clock, or
other poses `taught`.
"""

import base64
import io
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
from PIL import Image

import fsct
from fsct.library.prototypes import Prototypes
from tests.fsct.tracking.scenes import Figure, alive, room

STEP = 1 / 15  # seconds
TAUGHT = ["tree", "warrior"]


def lose_legs(seen):
    seen["landmarks"][25:, :2] -= 90


def cap(name, most):
    return lambda seen: seen.update({name: np.minimum(seen[name], np.float32(most))})


def doubt(seen):
    seen["doubt"] = np.float32(0.1)


def doubt_if_wide(seen):
    width, height = np.ptp(seen["landmarks"][:, :2], axis=0)
    if width > height / 2:
        seen.update(doubt=np.float32(0.2), presence=np.minimum(seen["presence"], np.float32(0.55)))


# Name -> the graph that has it, and what it does to the outputs.
FAULTS = {
    "fast loses the legs": ("frame", lose_legs),
    "fast is blind": ("frame", cap("presence", 0)),
    "fast is unsure": ("frame", cap("presence", 0.6)),
    "fast has doubt": ("frame", doubt),
    "full is blind": ("embed", cap("presence", 0)),
    "full is unsure": ("embed", cap("presence", 0.55)),
    "full has doubt": ("embed", doubt),
    "full has doubt about wide poses": ("embed", doubt_if_wide),
    "detector is blind": ("detect", cap("confidence", 0.1)),
}


def film(scene):
    count = scene["frames"]
    for number in range(count):
        figures = []
        for given in scene["figures"]:
            figure = Figure(**{key: given[key] for key in Figure._fields if key in given})
            x = np.interp(number, [0, count], [figure.x, given.get("to", figure.x)])
            figures.append((alive(figure, number) if given.get("alive") else figure)._replace(x=x))
        pixels = np.roll(room(*figures), number * scene.get("pans", 0), 1)
        pixels = pixels[:, :500] if scene.get("narrow") else pixels
        yield pixels // 3 if scene.get("dark") else pixels


def summary(tensor):
    """The shape, and a region's numbers or a larger tensor's mean."""
    values = tensor.ravel().tolist() if tensor.size <= 4 else [tensor.mean(dtype=float)]
    return [*tensor.shape, *values]


def png(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "png", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()


class Recording:
    """Each frame with its graph calls and its result. `rows` are each pose's prototypes."""

    def __init__(self, bundle, manifest, rows, scenes):
        self._bundle, self._manifest, self._rows = bundle, manifest, rows
        self._pictures, self._tables = {}, {}
        self.frames, self.results = [], []
        model = fsct.Model(SimpleNamespace(manifest=manifest, run=self._run, device="cpu"))
        tracker, seconds = fsct.Tracker(model, lambda _: self._tables[self._taught]), 0.0
        for scene in scenes:
            self._fault = scene.get("fault")
            self._teach(scene.get("taught", TAUGHT))
            for pixels in film(scene):
                seconds += scene.get("step", STEP)
                picture = self._pictures.setdefault(png(pixels), len(self._pictures))
                frame = {"picture": picture, "seconds": seconds, "table": " ".join(self._taught)}
                self.frames.append(frame | {"calls": []})
                self.results.append(tracker.update(pixels, seconds))

    def document(self):
        """What replay.js takes."""
        tables = {
            " ".join(taught): {"labels": table.labels, "prototypes": table.rows.tolist()}
            for taught, table in self._tables.items()
        }
        video = {"pictures": list(self._pictures), "frames": self.frames}
        return video | {"manifest": asdict(self._manifest), "tables": tables}

    def _teach(self, poses):
        self._taught = tuple(poses)
        table = Prototypes({pose: self._rows[pose] for pose in poses}, self._manifest.width)
        self._tables.setdefault(self._taught, table)

    def _run(self, graph, **inputs):
        seen = self._bundle.run(graph, **inputs)
        faulty, damage = FAULTS.get(self._fault, (None, None))
        if graph == faulty:
            damage(seen)
        outputs = {k: {"dims": v.shape, "data": v.ravel().tolist()} for k, v in seen.items()}
        given = {name: summary(tensor) for name, tensor in inputs.items()}
        self.frames[-1]["calls"].append({"graph": graph, "inputs": given, "outputs": outputs})
        return seen
