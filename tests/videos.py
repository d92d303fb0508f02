"""Videos and animations as phones, cameras and editors save them."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image

TICK = Fraction(1, 1000)
FAST = {
    "libx264": {"preset": "ultrafast", "bf": "2"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    "libvpx-vp9": {"deadline": "realtime", "crf": "20"},
}


def write(path, frames, codec="libx264", *, muxer=None, turn=None, tags=None, **settings):
    """`frames` are pixels with their times. `settings` are the encoder's."""
    with av.open(str(path), "w", options=muxer or {}) as file:
        file.metadata.update(tags or {})
        stream = file.add_stream(codec, 10, options=FAST.get(codec))
        stream.codec_context.height, stream.codec_context.width = frames[0][0].shape[:2]
        for name, value in ({"gop_size": 10, "time_base": TICK} | settings).items():
            setattr(stream.codec_context, name, value)
        if turn:
            stream.set_display_rotation(*turn)
        for pixels, seconds in frames:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = round(seconds / TICK), TICK
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def write_slides(path, slides, codec="libx264"):
    """`slides` are pixels with the seconds that each lasts."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, 10, options={"preset": "ultrafast"}, time_base=TICK)
        stream.codec_context.height, stream.codec_context.width = slides[0][0].shape[:2]
        stream.codec_context.time_base, start, packets = TICK, 0, []
        for pixels, seconds in slides:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = round(start / TICK), TICK
            packets += stream.encode(frame)
            start += seconds
        for packet, (_, seconds) in zip(packets + stream.encode(), slides, strict=True):
            packet.duration = round(seconds / TICK)
            file.mux(packet)
    return path


def write_animation(path, slides, kind, **options):
    first, *others = (Image.fromarray(pixels) for pixels, _ in slides)
    milliseconds = [round(1000 * seconds) for _, seconds in slides]
    first.save(path, kind, save_all=True, append_images=others, duration=milliseconds, **options)
    return path


def join(path, *parts):
    """As `cat` does."""
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path
