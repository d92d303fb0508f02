// Sends the files of a job (see activity/jobs.py), one job after another.

import { post, request } from "./requests.js";

const sending = new Map(); // job id -> its AbortController
let queue = Promise.resolve();

/**
 * Announces each list of files to `path`, which makes a job of it. Returns a promise for each, which
 * settles once the files are there. None is sent before all are announced, since announcing a job
 * clears the messages, and would hide the outcome of a quick one.
 */
export async function startJobs(path, lists, details) {
  const jobs = lists.map((files) => announce(path, files, details));
  return (await Promise.allSettled(jobs)).map(({ value: job, reason }, i) => {
    if (reason) return Promise.reject(reason);
    const sent = queue.then(() => send(job, lists[i]));
    queue = sent.catch(() => {});
    return sent;
  });
}

async function announce(path, files, details) {
  const listed = files.map((file) => ({ name: file.webkitRelativePath || file.name, size: file.size }));
  const { job } = await (await post(path, { ...details, files: listed })).json();
  sending.set(job, new AbortController());
  return job;
}

export async function cancelJob(job) {
  const controller = sending.get(job);
  try {
    await post(`jobs/${job}/cancel`, {}, { keepalive: true });
  } finally {
    controller?.abort();
  }
}

async function send(job, files) {
  const { signal } = sending.get(job);
  try {
    for (const [index, file] of files.entries()) {
      const response = await request(`jobs/${job}/files/${index}`, { method: "PUT", body: file, signal });
      if (!(await response.json()).wantsMore) break;
    }
  } catch (error) {
    if (signal.aborted) return;
    await cancelJob(job);
    throw new Error("The upload broke off, so nothing was changed. Choose the files again.", { cause: error });
  } finally {
    sending.delete(job);
  }
}

// A job goes on without the page, but only once its files have arrived.
addEventListener("beforeunload", (event) => sending.size && event.preventDefault());
addEventListener("pagehide", () => sending.forEach((_, job) => cancelJob(job).catch(() => {})));
