// fsct/skeleton.py. A body is 33 landmarks, each [x, y, visibility, X, Y, Z]: pixels, and then metres.

export const LANDMARKS = 33;
export const COLUMNS = 6;

// The nose, and each shoulder, elbow, wrist, hip, knee and ankle; then each one's twin on the other side.
export const MAIN_JOINTS = [0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28];
export const MIRRORED_JOINTS = [0, 12, 11, 14, 13, 16, 15, 24, 23, 26, 25, 28, 27];
