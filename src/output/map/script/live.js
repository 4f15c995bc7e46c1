// Following the server, and saying so when what the page shows may be out of date.
import { byId } from "./dom.js";

const POLL_INTERVAL_MS = 1000;
const POLL_TIMEOUT_MS = 30_000;

/** @param {string} path */
async function askServer(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(POLL_TIMEOUT_MS) });
  if (!response.ok) throw new Error(response.statusText);
  return response.status === 204 ? null : response.json();
}

/** @param {Status} status */
function noticeFor({ problem, running, interrupted, failed }) {
  if (problem) return `This is out of date, because the state cannot be read: ${problem}`;
  if (running) return "A crawl is running, and this page follows it.";
  if (interrupted) return 'The crawl was interrupted, so this is the circle so far. "xfn-crawl resume" continues it.';
  return failed ? `The last crawl failed: ${failed}` : "";
}

/** @param {string} version That of the circle which the page has. @param {(data: Data) => void} onNewCircle */
export async function followServer(version, onNewCircle) {
  let notice;
  try {
    notice = noticeFor(await askServer("api/status"));
    const update = await askServer(`api/map?since=${version}`);
    if (update) {
      version = update.version;
      onNewCircle(update.circle);
    }
  } catch {
    notice = "The server does not answer, so this may be out of date. Trying again…";
  }
  const element = byId("notice", HTMLElement);
  // A screen reader would repeat an alert that is written again.
  if (element.textContent !== notice) element.textContent = notice;
  element.hidden = !notice;
  setTimeout(() => followServer(version, onNewCircle), POLL_INTERVAL_MS);
}
