"""Tell a JPEG that lacks only its end marker, as some cameras save it, from one that is cut off.

Adding the marker is not enough: libjpeg then fills in any missing data with grey, and Pillow does
not pass on its warning.
"""

import re

END = b"\xff\xd9"
# Arbitrary data with every restart marker, twice round, so that a decoder takes it at any point.
_NOISE = b"".join(bytes([*range(255), 0xFF, marker]) for marker in range(0xD0, 0xD8)) * 2
# The header of a scan of one channel, up to coefficient 63, with no bit left for a later scan.
_LAST_SCAN = re.compile(rb"\xff\xda\0\x08\x01(.).[^\0]\x3f[\0\x10]", re.DOTALL)


def endings(content: bytes) -> tuple[bytes, bytes]:
    """The file, ended in two ways. They decode alike only if no data is missing from a scan."""
    return content + END, content + _NOISE + END


def has_last_scans(content: bytes, channels: int) -> bool:
    """A progressive JPEG that is cut between two scans still decodes, but blurred."""
    return len(set(_LAST_SCAN.findall(content))) >= channels
