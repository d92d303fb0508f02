"""Examples that need no model, and all that a library holds, for comparing."""

import fsct
from fsct.library.documents import PRACTICE, ROUTINE
from fsct.library.stored import StoredLibrary


def teach(library, pose, photos):
    """One example for each letter of `photos`."""
    return library.restore(fsct.Example(0, pose, c, None, c.encode(), {}) for c in photos)


def stored_library(path=None, **poses):
    library = StoredLibrary(path)
    for pose, photos in poses.items():
        teach(library, pose, photos)
    return library


def taught(library):
    """Pose -> its letters, with a capital for an example that has lost its photo."""
    return {
        pose: "".join(e.digest if e.picture else e.digest.upper() for e in library.examples(pose))
        for pose in library.poses
    }


def everything(library):
    ids = [(pose, library.example_ids(pose)) for pose in library.poses]
    return taught(library), ids, [library.documents(kind, dict) for kind in (ROUTINE, PRACTICE)]
