// Requests to the fsct process. A failure is an Error whose message is fit to show.

export async function request(path, options = {}) {
  let response;
  try {
    response = await fetch(`/fsct/${path}`, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("The app has stopped or is out of reach. Check it, then try again.", { cause: error });
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? "Something went wrong in the app. Its terminal has the details.");
}

export function post(path, body = {}, options = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body), ...options });
}

/** Has the browser save the file that the server makes. */
export async function download(path, body) {
  const response = await post(path, body);
  const href = URL.createObjectURL(await response.blob());
  const name = decodeURIComponent(response.headers.get("Fsct-File-Name"));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
