"""The values under `search` and `tracking` in `bundle.json`, with their defaults.

Distances are shares of a region's side, and times are seconds. In the keys, a "study" is one run
of the full network. docs/results.md says how the defaults were measured.
"""

from dataclasses import dataclass

MAX_PEOPLE = 8  # who are followed at once, and so the most regions in one batch
ID_MEMORY = 4.0  # seconds for which someone who is out of sight keeps their id
THUMBNAIL = 32  # cells a side, of the `motion` graph's thumbnails


@dataclass(frozen=True)
class Search:
    """How a host finds a person."""

    size: int = 128  # the side of the detector's input, in pixels
    degrees: tuple[float, ...] = (0, 180, 90, 270)  # the angles that are tried
    # A small person is looked for in windows of this size, at these places; see `regions.window`.
    zoom: float = 0.6
    windows: tuple[tuple[float, float], ...] = ((0.5, 0.5), (0, 1), (1, 1), (0, 0), (1, 0))
    trusted: float = 0.9  # the detector's confidence at which its region is taken as it is
    refinements: int = 0  # any other gets up to so many runs of the fast network,
    fitted: float = 0.1  # until its doubt is this or less
    confidence: float = 0.15  # the least that a region needs to get a run of the full network
    rival: float = 0.8  # it also needs this share of the best presence so far
    studies: int = 6  # the most runs of the full network from one start
    presence: float = 0.5  # the least that counts as a person
    sure: float = 0.68  # the search stops at this presence or more,
    doubt: float = 0.05  # and this doubt or less; half of it for a small person
    agreement: float = 0.03  # or once the two networks' joints are this near each other
    easing: float = 0.005  # each start that has been tried loosens `sure` and `doubt` this far
    doubt_weight: float = 1.0  # the best sighting has the most presence - weight x doubt


@dataclass(frozen=True)
class Tracking:
    """How a host follows a person through a video, and steadies the label."""

    # Finding someone.
    search_gap: float = 0.8  # between full searches, unless the picture has been cut
    idle_gap: float = 0.1  # between single starts, while nobody is in view
    studies: int = 2  # runs of the full network from one start, in place of the search's own
    reach: float = 0.4  # whoever is found further from the last region may be someone else
    patience: float = 2.0  # a person who is out of sight is waited for so long
    scan_gap: float = 0.5  # between single starts for someone else

    # Following them.
    cut: float = 0.65  # the `motion` graph's `replaced`, above which the video was cut
    still: float = 0.012  # its `movement`, below which no network runs
    study_gap: float = 2.0  # between runs of the full network
    # The same, while the fast network's presence is under `sure`. It also paces urgent searches,
    # the fast network's retries, and the reviews of rivals.
    unsure_gap: float = 0.25
    sure: float = 0.8
    jump: float = 0.06  # more doubt than this brings a check within `unsure_gap`
    agreement: float = 0.04  # the networks disagree where their joints are further apart
    leap: float = 0.12  # a joint that goes further in one frame is checked at once
    leniency: float = 0.7  # they are followed until presence falls to this share of the least
    move: float = 0.45  # an embedding that has gone this far shows another pose
    stillness: float = 0.2  # once a pose is held so long, the full network has a say in it

    # Their label.
    smoothing: float = 0.06  # with `settling`, it delays a new label by about 0.2 s
    settling: float = 0.12
    hysteresis: float = 0.7  # a label stays until its match falls to this share of the threshold
