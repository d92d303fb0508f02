// Opens a camera, and says in plain words why it would not open.

const REASONS = {
  NotAllowedError: "The camera is blocked. Allow it from the icon in the address bar, then try again.",
  NotFoundError: "No camera was found. Plug one in, then try again.",
  NotReadableError: "The camera is in use by another program. Close that, then try again.",
};

export const NO_CAMERA = "Browsers give the camera only to HTTPS pages and to localhost.";

/** The camera with that id if it is still there, or else one that faces that way. */
export async function openCamera(deviceId, facingMode = "user") {
  if (!navigator.mediaDevices) throw new Error(NO_CAMERA);
  const connected = (await listCameras()).some(([id]) => id === deviceId);
  const choice = connected ? { deviceId: { exact: deviceId } } : { facingMode };
  try {
    return await navigator.mediaDevices.getUserMedia({ video: { width: 640, frameRate: 30, ...choice } });
  } catch (error) {
    throw new Error(REASONS[error.name] ?? `The camera did not start: ${error.message}`);
  }
}

/** [id, name] of each camera. Browsers reveal them once one is allowed. */
export async function listCameras() {
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  return devices
    .filter((device) => device.kind === "videoinput" && device.deviceId)
    .map((device, i) => [device.deviceId, device.label || `Camera ${i + 1}`]);
}
