from benchmarks.accuracy.cues import POSES, faults  # noqa: F401
