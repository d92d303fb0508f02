"""The values under `search` and `tracking` in `bundle.json`, with their defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Search:
    """How a host finds a person. docs/results.md says how the defaults were measured."""

    size: int = 128  # the side of the detector's input
    degrees: tuple[float, ...] = (0, 180, 90, 270)
    # Someone small is looked for in windows of this size, at these places; see `regions.window`.
    zoom: float = 0.6
    windows: tuple[tuple[float, float], ...] = ((0.5, 0.5), (0, 1), (1, 1), (0, 0), (1, 0))
    confidence: float = 0.15  # the least that any look needs to be followed up
    rival: float = 0.8  # it also needs this share of the best presence so far
    studies: int = 6  # the most looks of the better network, from one start
    presence: float = 0.5  # the least that counts as a person
    sure: float = 0.68  # at this presence or more, and this doubt or less, the search stops
    doubt: float = 0.05  # down to half of it, as the region is smaller than the picture
    easing: float = 0.005  # each start that has been tried moves those two bounds this far
    doubt_weight: float = 1.0  # the best look is that with most presence - weight x doubt


@dataclass(frozen=True)
class Tracking:
    """How a host follows a person through a video, and steadies the label. Times are seconds."""

    search_gap: float = 0.8  # between full searches, each of which can take as long as 40 frames
    idle_gap: float = 0.06  # between single starts, while nobody is in view
    studies: int = 2  # from one start, in place of the search's own
    study_gap: float = 2.0  # between looks of the better network
    unsure_gap: float = 0.25  # the same, while the fast network's presence is under `sure`
    sure: float = 0.9
    jump: float = 0.06  # more doubt than this in one frame, and the detector looks again
    reach: float = 0.4  # whoever it finds further off, as a share of the region, is someone else
    move: float = 0.45  # an embedding that has gone this far is of another pose
    stillness: float = 0.2  # when that is held so long, the better network gives its opinion too
    leniency: float = 0.7  # someone who is being followed stays until presence falls to this share
    smoothing: float = 0.06  # with `settling`, it delays a new label by about 0.2 s
    settling: float = 0.12
    hysteresis: float = 0.7  # a label stays until its match falls to this share of the threshold
