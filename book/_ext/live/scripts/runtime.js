// Gets Python's files once for all the page's workers, and reports how that is going.
import { DownloadError } from "./start-failure.js";

const STALL = 15_000; // ms without a byte
const TYPES = { js: "text/javascript", wasm: "application/wasm" };

const files = new Map(); // by name: {blob, resolve, reject, arrived}
const watchers = [];
let addresses, downloader, stallTimer;
let fresh = false; // after a failure, no cached copy is trusted

export const progress = { bytes: 0, stalled: false };
export const watchProgress = (listener) => watchers.push(listener);

function report(bytes, stalled = false) {
  Object.assign(progress, { bytes, stalled });
  clearTimeout(stallTimer);
  if (downloader && !stalled) stallTimer = setTimeout(report, STALL, bytes, true);
  for (const listener of watchers) listener();
}

function entry(name) {
  if (!files.has(name)) {
    const made = {};
    made.blob = new Promise((resolve, reject) => Object.assign(made, { resolve, reject }));
    files.set(name, made);
  }
  return files.get(name);
}

function start() {
  const { download, library, runtime, pack } = addresses;
  downloader = new Worker(download);
  downloader.onerror = () => discard();
  downloader.onmessage = ({ data: { received, name, content, done, failed } }) => {
    if (received) report(progress.bytes + received);
    else if (failed) discard();
    else if (done) end(Infinity);
    else if (name) {
      entry(name).arrived = true;
      entry(name).resolve(new Blob([content], { type: TYPES[name.split(".").pop()] }));
    }
  };
  downloader.postMessage({ library, runtime, pack, fresh });
  report(0);
}

function end(bytes) {
  if (downloader) downloader.onmessage = downloader.onerror = null;
  downloader?.terminate();
  downloader = null;
  report(bytes);
}

/** Throw away what has come, because the download failed or a file turned out to be broken. */
function discard(cause = new DownloadError()) {
  fresh = true;
  end(0);
  for (const { reject } of files.values()) reject(cause);
  files.clear();
}

/** After a failed start, download once more in case a cached file is corrupt, but only once. */
export function discardCached(cause) {
  if (!fresh) discard(cause);
}

/** Resolve to one of Python's files, as a Blob. After a failure, the next call asks again. */
export function fileOf(where, name) {
  addresses = where;
  if (!entry(name).arrived && !downloader) start();
  return entry(name).blob;
}

/** Start again a download that is still on its way. */
export function reconnect() {
  if (!downloader) return;
  end(0);
  start();
}
