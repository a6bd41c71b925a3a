// Changes: make one, say how it went, and show the page anew.

import { send } from "../api.js";
import { refresh } from "../state.js";

const TOAST_MS = 6000;
const toast = document.getElementById("toast");
let timer;

/** `done(answer)` gives the message, and may change the address. */
export async function act(method, path, body, done) {
  try {
    say(done(await send(method, path, body)), "");
    refresh();
  } catch (error) {
    say(error.message, "error");
  }
}

function say(message, kind) {
  Object.assign(toast, { textContent: message, className: kind });
  clearTimeout(timer);
  timer = setTimeout(() => (toast.textContent = ""), TOAST_MS);
}
