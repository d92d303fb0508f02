"""BlazePose's 33 landmarks. Left and right are the person's own.

A *body* is a float32 array (33, 6), one row a landmark:

    x, y        pixels in the picture, y downward
    visibility  0 to 1; 0 outside the picture
    X, Y, Z     metres from the hips, along the picture's axes; Z points away from the camera
"""

from enum import IntEnum

LANDMARKS = 33
COLUMNS = 6
PIXELS, VISIBILITY, METRES = slice(0, 2), 2, slice(3, 6)


class Joint(IntEnum):
    NOSE = 0
    LEFT_EYE = 2
    RIGHT_EYE = 5
    LEFT_EAR = 7
    RIGHT_EAR = 8
    LEFT_MOUTH = 9
    RIGHT_MOUTH = 10
    LEFT_SHOULDER = 11
    RIGHT_SHOULDER = 12
    LEFT_ELBOW = 13
    RIGHT_ELBOW = 14
    LEFT_WRIST = 15
    RIGHT_WRIST = 16
    LEFT_INDEX = 19
    RIGHT_INDEX = 20
    LEFT_HIP = 23
    RIGHT_HIP = 24
    LEFT_KNEE = 25
    RIGHT_KNEE = 26
    LEFT_ANKLE = 27
    RIGHT_ANKLE = 28
    LEFT_HEEL = 29
    RIGHT_HEEL = 30
    LEFT_TOE = 31
    RIGHT_TOE = 32


# The nose, and each shoulder, elbow, wrist, hip, knee and ankle.
MAIN_JOINTS = [0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]

# Each landmark's twin on the other side. From the ears on, left is odd and right is even.
SWAPPED = [0, 4, 5, 6, 1, 2, 3, *(i + 1 if i % 2 else i - 1 for i in range(7, LANDMARKS))]

_LEFT_BONES = [(11, 13), (13, 15), (11, 23), (23, 25), (25, 27), (27, 31)]
BONES = [(11, 12), (23, 24), *_LEFT_BONES, *((SWAPPED[a], SWAPPED[b]) for a, b in _LEFT_BONES)]
