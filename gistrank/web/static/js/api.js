// Calls to the service. The key lives in this tab only, and is asked for when a call needs one.

let asking = null;
let declined = false; // then no call asks again, until the user does something
for (const type of ["click", "keydown"]) addEventListener(type, () => (declined = false), { capture: true });

class Failure extends Error {
  /** `status` is 0 if no answer came. */
  constructor(message, status) {
    super(message);
    this.status = status;
    this.passing = [0, 429, 502, 503, 504].includes(status);
  }
}

/** ``path`/tags/${name}` `` encodes the names. */
export const path = (parts, ...names) => String.raw(parts, ...names.map(encodeURIComponent));

/** The path with a query string. A null is left out; an array repeats its parameter. */
export function asked(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().map((item) => [name, item]),
  );
  return `${path}?${new URLSearchParams(pairs.filter(([, value]) => value != null))}`;
}

export const get = (path, parameters) => send("GET", asked(path, parameters));
export const post = (path, body = {}) => send("POST", path, body);

/** For `.catch`: what does not exist is null. */
export function absent(error) {
  if (error.status !== 404) throw error;
  return null;
}

/** A key that was just typed takes the stored one's place only once the service has accepted it. */
export async function send(method, path, body, typed) {
  const key = typed ?? sessionStorage.getItem("key");
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Failure("The service does not answer.", 0);
  });
  const { ok, status } = response;
  if (typed && status !== 401) sessionStorage.setItem("key", typed);
  const answer = await response.json().catch(() => null);
  if (ok && answer) return answer;
  const reason = answer?.error?.reason ?? `The service's answer (${status}) cannot be read.`;
  if (!reason.startsWith("Authorization")) throw new Failure(reason, status);
  const why =
    status === 403 ? "This needs the write key." : key ? "That key is not right." : "This index needs a key.";
  const next = !declined && (await (asking ??= askForKey(why)));
  if (!next) throw new Failure(why, status);
  return send(method, path, body, next);
}

async function askForKey(why) {
  const dialog = document.getElementById("key");
  const input = dialog.querySelector("input");
  document.getElementById("key-reason").textContent = why;
  dialog.returnValue = input.value = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  asking = null;
  declined = !dialog.returnValue;
  return dialog.returnValue && input.value.trim();
}
