// The page: camera, controls and voice. worker.js runs the model. Names are written as text only.

import { cleanName } from "./names.js";
import { readRoutine } from "./routines.js";
import { NO_CAMERA, openCamera } from "./shared/camera.js";
import { clock, drawBodies, mark, write } from "./shared/draw.js";
import { Voice } from "./shared/voice.js";

// A VideoFrame saves a copy, but without support for rotation a phone's picture would lie sideways.
const FRAMES_ROTATE = "rotation" in (window.VideoFrame?.prototype ?? {});
const $ = (selector) => document.querySelector(selector);
const video = $("video");
const label = $("#live-label");
const voice = new Voice();
const worker = new Worker("worker.js", { type: "module" });
const waiting = []; // for the worker's answers, which come in order
let site;
let facing = "user";
let starting = Promise.resolve();
let wakeLock;

function ask(action, ...args) {
  worker.postMessage([action, ...args], action === "frame" ? [args[0]] : []);
  return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
}

worker.onmessage = ({ data }) => (data.error ? waiting.shift().reject(new Error(data.error)) : waiting.shift().resolve(data.value));
worker.onerror = () => waiting.shift()?.reject(new Error("The model could not be loaded. Reload, or try a newer browser."));

function notice(text, kind = "news") {
  write($("#live-notice"), text);
  mark($("#live-notice"), "kind", kind);
}

const showError = (error) => notice(error.message, "problem");

function show(view) {
  drawBodies($("canvas"), site.bones, view);
  mark(document.body, "mode", view.mode);
  mark(label, "status", view.status);
  write(label, view.text);
  label.dataset.frames++;
  write($("#live-timer"), view.timer === null ? null : clock(view.timer));
  write($("#live-banner"), view.banner);
  mark($("#live-banner"), "count", String(/^\d$/.test(view.banner)));
  if (view.notice) notice(view.notice);
  if (view.taught) listPoses();
  if (!$("[name=voice]").checked) return;
  if (view.sound) voice.chime(view.sound);
  if (view.say) voice.say(view.say);
}

/** The worker gets the newest frame as soon as it is free, and never the same one twice. */
async function watch(stream) {
  let last;
  while (video.srcObject === stream) {
    await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
    await last;
    if (video.srcObject !== stream) return;
    const picture = FRAMES_ROTATE ? new VideoFrame(video) : await createImageBitmap(video);
    last = ask("frame", picture, performance.now() / 1000).then((view) => video.srcObject === stream && show(view), showError);
  }
}

async function openStream() {
  stop();
  notice(null);
  const stream = await openCamera(null, facing);
  video.srcObject = stream;
  const [track] = stream.getVideoTracks();
  track.onended = () => stop(new Error("The camera was disconnected. Plug it in, then start it again."));
  document.body.classList.toggle("mirrored", track.getSettings().facingMode !== "environment");
  mark(document.body, "mode", "practice");
  write(label, "Loading…");
  await Promise.all([video.play(), ready]);
  watch(stream).catch(stop);
  keepAwake();
}

/** One at a time, so that a double press cannot leave a camera running. */
function start() {
  starting = starting.then(openStream).catch(stop);
  return starting;
}

function stop(problem) {
  video.srcObject?.getTracks().forEach((track) => track.stop());
  video.srcObject = null;
  if (site) ask("stop");
  mark(document.body, "mode", "off");
  for (const part of document.querySelectorAll(".overlay > *")) write(part, null);
  $("canvas").width = 1;
  if (problem) showError(problem);
  keepAwake();
}

async function keepAwake() {
  const previous = wakeLock;
  wakeLock = video.srcObject && !document.hidden ? navigator.wakeLock?.request("screen").catch(() => null) : null;
  (await previous)?.release();
}

async function listPoses() {
  const { known, own } = await ask("listPoses");
  const names = new Set(own.map(({ pose }) => pose));
  for (const image of document.querySelectorAll("#own img")) URL.revokeObjectURL(image.src);
  const rows = own.map(({ pose, picture, usable }) => {
    const row = $("#pose-row").content.cloneNode(true);
    const button = row.querySelector("button");
    row.querySelector("img").src = URL.createObjectURL(new Blob([picture], { type: "image/jpeg" }));
    row.querySelector("span").textContent = usable ? pose : `${pose} (this model cannot use it)`;
    button.ariaLabel = `Delete ${pose}`;
    button.onclick = () => confirm(`Delete ${pose} and its pictures?`) && ask("deletePose", pose).then(listPoses, showError);
    return row;
  });
  $("#own").replaceChildren(...rows);
  const others = known.filter((name) => !names.has(name)).join(", ");
  const heading = site.starters ? "Until you teach your own" : "With this site";
  write($("#given"), others ? `${heading}: ${others}.` : own.length ? null : "None yet.");
}

function offerRoutines(chosen) {
  $("[name=routine]").replaceChildren(...site.routines.map((routine) => new Option(routine.name, "", false, routine === chosen)));
}

/** It replaces an earlier version of itself. A renamed copy has the same id, and is another routine. */
function addRoutine(routine) {
  site.routines = [routine, ...site.routines.filter(({ id, name }) => id !== routine.id || name !== routine.name)];
  offerRoutines(routine);
  notice(`Opened ${routine.name}.`);
}

async function withCamera(action, argument) {
  await starting;
  if (!video.srcObject) await start();
  if (!video.srcObject) return;
  notice(null);
  $(".screen").scrollIntoView({ block: "nearest" });
  await ask(action, argument);
}

const actions = {
  start,
  off: () => stop(),
  skip: () => ask("skip"),
  stop: () => ask("stop"),
  flip() {
    facing = facing === "user" ? "environment" : "user";
    return start();
  },
  routine: () => withCamera("startRoutine", site.routines[$("[name=routine]").selectedIndex]),
  capture() {
    const pose = cleanName($("[name=pose]").value);
    if (!pose) throw new Error("Enter a name.");
    navigator.storage?.persist?.(); // or else the browser may clear taught poses to make room
    return withCamera("startCapture", pose);
  },
};

function act(name) {
  voice.wake();
  Promise.resolve().then(actions[name]).catch(showError);
}

document.onclick = ({ target }) => {
  if (target.matches("button[data-do]")) act(target.dataset.do);
};
document.onsubmit = (event) => {
  event.preventDefault();
  act(event.target.dataset.do);
};
document.onvisibilitychange = () => {
  keepAwake();
  if (video.srcObject && !document.hidden) video.play().catch(stop); // phones pause it meanwhile
};
$("[type=file]").onchange = async ({ target }) => {
  await readRoutine(target.files[0]).then(addRoutine, showError);
  target.value = ""; // so that the same file can be opened again
};

const ready = ask("open", new URLSearchParams(location.search).get("backend")).then(async (opened) => {
  site = opened;
  document.body.dataset.backend = site.backend;
  $("#routines").hidden = !site.findsPeople;
  offerRoutines();
  await listPoses();
});
ready.catch(showError);
if (!navigator.mediaDevices) showError(new Error(NO_CAMERA));

if (navigator.serviceWorker) {
  // A new release takes over at once, unless that would interrupt a practice.
  const updating = navigator.serviceWorker.controller;
  navigator.serviceWorker.oncontrollerchange = () => updating && !(site && video.srcObject) && location.reload();
  navigator.serviceWorker.ready.then(() => {
    $("#offline").hidden = false;
  });
  // The first visit's own downloads go first, and the service worker then finds them cached.
  const register = () => navigator.serviceWorker.register("offline.js");
  (updating ? register() : ready.then(register)).catch(console.warn);
}
