// What the page shows of the service. A view reads a source while it is drawn, and the source loads what
// it lacks and has the page drawn again.

import { drawings, redraw } from "./draw.js";

const AGAIN_MS = 3000;
const loading = new Set();
let edition = 0;

/**
 * Gives `read(asked)`, which returns `{ data, error, busy }` for `load(asked)`. The newest call wins.
 *
 * With `lingers`, the last data stays until other data has come. While `follows(data)` is true, and after an
 * outage, it loads again every few seconds.
 */
export function source(load, { lingers = false, follows = () => false } = {}) {
  let held, wanted, loaded, readAt, newest, timer;

  async function start(asked) {
    clearTimeout(timer);
    const mine = (newest = load(asked));
    loading.add(mine);
    const answer = await mine.then(
      (data) => ({ data }),
      (error) => ({ error, data: error.passing && !held.busy ? held.data : undefined }),
    );
    loading.delete(mine);
    if (mine !== newest) return;
    held = answer;
    if (answer.error ? answer.error.passing : follows(answer.data)) timer = setTimeout(expire, AGAIN_MS);
    redraw();
  }

  function expire() {
    loaded = null;
    requestAnimationFrame(redraw); // which waits while the tab is hidden
  }

  return (asked = null) => {
    const key = JSON.stringify(asked);
    const onScreen = readAt >= drawings - 1;
    const other = !onScreen || key !== wanted;
    if (other) held = { busy: true, data: lingers && onScreen ? held.data : undefined };
    if (other || loaded !== edition) start(asked);
    [wanted, loaded, readAt] = [key, edition, drawings];
    return held;
  };
}

/** Load all that is on the screen again. Resolves when it has come. */
export async function reload() {
  edition++;
  await redraw();
  await Promise.allSettled(loading);
}
