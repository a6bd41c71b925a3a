// Calls to the service. The key lives in this tab only, and is asked for when a call needs one.

import { fill, problem } from "./dom.js";

let asking = null;

export function get(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().map((item) => [name, item]),
  );
  return send("GET", `${path}?${new URLSearchParams(pairs.filter(([, value]) => value != null))}`);
}

export async function send(method, path, body) {
  const key = sessionStorage.getItem("key");
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The service does not answer.");
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const reason = answer.error?.reason ?? `The service answered ${response.status}.`;
  if (reason.startsWith("Authorization")) {
    const why =
      response.status === 403
        ? "This needs the write key."
        : key
          ? "That key is not right."
          : "This index needs a key.";
    if (await (asking ??= askForKey(why))) return send(method, path, body);
    throw new Error(why);
  }
  throw new Error(reason);
}

/** Gives `show(render)`, which fills the container with what `render` resolves to. The newest call wins. */
export function loader(container) {
  let newest = 0;
  return async (render) => {
    const mine = ++newest;
    container.ariaBusy = "true";
    const content = await render().catch(problem);
    if (mine !== newest) return;
    fill(container, content);
    container.ariaBusy = "false";
  };
}

async function askForKey(why) {
  const dialog = document.getElementById("key");
  const input = dialog.querySelector("input");
  document.getElementById("key-reason").textContent = why;
  dialog.returnValue = input.value = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  asking = null;
  if (dialog.returnValue) sessionStorage.setItem("key", input.value.trim());
  return Boolean(dialog.returnValue);
}
