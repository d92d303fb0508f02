// A worker: camera frames in, messages for the socket out. See stream.py for their layout.

const LONGEST_SIDE = 640;
const canvas = new OffscreenCanvas(1, 1);
const pen = canvas.getContext("2d", { alpha: false, willReadFrequently: true });

onmessage = async ({ data: { frame, time } }) => {
  const whole = [frame.displayWidth ?? frame.width, frame.displayHeight ?? frame.height];
  const scale = Math.min(1, LONGEST_SIDE / Math.max(...whole));
  const [width, height] = whole.map((side) => Math.round(side * scale));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.drawImage(frame, 0, 0, width, height);
  frame.close();
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
  const message = new Uint8Array(8 + jpeg.size);
  new DataView(message.buffer).setFloat64(0, time, true);
  message.set(new Uint8Array(await jpeg.arrayBuffer()), 8);
  postMessage(message, [message.buffer]);
};
