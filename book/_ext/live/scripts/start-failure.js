// Tells the reader why Python did not start.

/** Python's files did not arrive intact. Any other error comes from running them. */
export class DownloadError extends Error {}

// iOS 18's WebAssembly GC passes Pyodide's feature detection and then fails (pyodide/pyodide#5428).
const IOS_ADVICE =
  "On an iPhone or iPad, a known cause is a WebAssembly bug in iOS 18.0 to 18.5, in every " +
  "browser: update iOS, or use another device.";
const GENERAL_ADVICE = "Update the browser or try another, or run the page as a notebook.";
const MEMORY_ADVICE = "Close some other tabs, and try again.";

/** An iPad identifies itself as a Mac, but has a touch screen. */
const isIos = () => /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 0;

/** Return the reader's message for the `error` that ended a worker's start. */
export function describeStartFailure(error) {
  if (error instanceof DownloadError) {
    return "Python could not be loaded. Check your connection, and try again.";
  }
  const isOutOfMemory = /out of memory|allocat|MemoryError/i.test(error.message);
  const advice = isOutOfMemory ? MEMORY_ADVICE : isIos() ? IOS_ADVICE : GENERAL_ADVICE;
  const cause = error.message.replace(/\.$/, "");
  return `Python was downloaded, but this browser could not start it (${cause}). ${advice}`;
}
