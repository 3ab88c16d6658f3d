// The page's side of a Python worker.
import { button } from "./dom.js";
import { discardCached, fileOf, progress, reconnect, watchProgress } from "./runtime.js";
import { describeStartFailure } from "./start-failure.js";

const CORE = ["pyodide.js", "pyodide.asm.js", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"];
const everyPython = [];

/** Python did not start. The message is for the reader. */
export class Unavailable extends Error {}
/** The call was given up before its turn came. */
export class Cancelled extends Error {}
export class Stopped extends Error {}
export class TooSlow extends Error {}

function retry() {
  reconnect();
  for (const python of everyPython) if (python.state === "failed") python.start().catch(() => {});
}

addEventListener("online", retry);

export class Python {
  state = "idle";
  /** Arguments by call name, for the data that each new worker must be given: the reader's file. */
  inputs = new Map();
  #files;
  #worker = null;
  #ready = null;
  #isNew = false;
  #listener = null;
  #queue = Promise.resolve();
  #badges = new Set();
  #readyCallbacks = [];

  /** `files.stoppable` is for a worker that runs the reader's code. */
  constructor(files) {
    this.#files = files;
    everyPython.push(this);
    watchProgress(() => this.#showState());
  }

  /** Keep an element in step with the worker's state. Returns a way to stop. */
  showStateIn(badge) {
    this.#badges.add(badge);
    this.#showState();
    return () => {
      this.#badges.delete(badge);
      delete badge.dataset.state;
      badge.replaceChildren();
    };
  }

  /** Call back each time that a worker becomes ready. */
  onReady(callback) {
    this.#readyCallbacks.push(callback);
  }

  /** Resolve once Python runs. After a failure, the next call tries again. */
  start() {
    this.#ready ??= this.#launch().then(
      () => {
        this.#setState("ready");
        for (const callback of this.#readyCallbacks) callback();
        for (const other of everyPython) if (other.state === "failed") other.start().catch(() => {});
      },
      (error) => {
        this.#end();
        this.#setState(error instanceof Unavailable ? "impossible" : "failed");
        if (error instanceof Unavailable) throw error;
        throw new Unavailable(describeStartFailure(error));
      },
    );
    return this.#ready;
  }

  /**
   * Call a method of live/browser/page_api.py, after all earlier calls. `getArguments` runs only
   * when its turn comes, so a call that has waited still sends the latest settings. `onEvent` gets
   * what the code shows meanwhile. The call is stopped by `signal`, or after so many `seconds`.
   */
  call(name, getArguments, options = {}) {
    const { signal } = options;
    return new Promise((resolve, reject) => {
      const cancel = () => reject(new Cancelled());
      signal?.addEventListener("abort", cancel);
      const turn = async () => {
        await this.start();
        if (signal?.aborted) return cancel();
        signal?.removeEventListener("abort", cancel);
        try {
          if (this.#isNew) await this.#sendInputs(signal);
          resolve(await this.#send({ name, args: getArguments() }, options));
        } catch (error) {
          // The worker is stuck or broken. Have a new one ready for the next call.
          this.#end();
          this.start().catch(() => {});
          throw error;
        }
      };
      this.#queue = this.#queue.then(turn).catch(reject);
    });
  }

  async #sendInputs(signal) {
    this.#isNew = false;
    for (const [name, args] of this.inputs) await this.#send({ name, args }, { signal });
  }

  async #launch() {
    if (location.protocol === "file:") {
      throw new Unavailable(
        "Python cannot start in a page opened as a file. Run “make serve”, or put the book on " +
          "any web server, and open it from there.",
      );
    }
    if (typeof WebAssembly !== "object") {
      throw new Unavailable(
        "Python cannot start, because this browser has no WebAssembly. Switch it on, or use " +
          "another browser, or run the chapter as a notebook.",
      );
    }
    this.#setState("starting");
    const { runtime, stoppable } = this.#files;
    const file = (name) => fileOf(this.#files, name);
    this.#worker = new Worker(URL.createObjectURL(await file("worker.js")), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#listener(data);
    this.#worker.onerror = (event) => this.#listener({ failure: event.message ?? "no worker" });
    const step = (name, ...args) =>
      this.#send({ step: name, args }).catch((error) => {
        discardCached(error);
        throw error;
      });
    // Each step runs while the next one's files are on their way.
    const core = await Promise.all(CORE.map(async (name) => [name, await file(name)]));
    await step("start", runtime, Object.fromEntries(core), stoppable);
    await step("install", await file("library.zip"), "live.browser.lazy_imports");
    await step("offerModules", runtime, await file("modules.json"));
    await step("install", await file("numpy.zip"), "numpy");
    await step("install", await file("numpy_more.zip"), "numpy.random");
    await step("open", document.getElementById("live-program")?.textContent ?? "[]");
    this.#isNew = true;
  }

  #send(message, { onEvent, signal, seconds } = {}) {
    let timer, stop;
    return new Promise((resolve, reject) => {
      const startClock = () => (timer = seconds && setTimeout(() => reject(new TooSlow()), seconds * 1000));
      signal?.addEventListener("abort", (stop = () => reject(new Stopped())));
      this.#listener = ({ event, value, result, failure }) => {
        if (event === "dependency" || event === "fetching") {
          clearTimeout(timer); // the book's own cells and downloads do not count against the reader
          if (!value || value.isEdited) startClock();
        }
        if (event === "fetching") return;
        if (event) onEvent?.(event, value);
        else if (failure === undefined) resolve(result);
        else reject(new Error(failure));
      };
      startClock();
      this.#worker.postMessage(message);
    }).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
    });
  }

  #end() {
    if (this.#worker) this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker?.terminate();
    this.#worker = this.#ready = null;
  }

  #setState(state) {
    this.state = state;
    this.#showState();
  }

  #showState() {
    const state = this.state === "starting" && progress.stalled ? "stalled" : this.state;
    const percent = Math.floor((100 * progress.bytes) / this.#files.bytes);
    const text = {
      starting: percent < 100 ? `Loading Python, ${percent}%` : "Starting Python…",
      stalled: `Python’s download has stalled at ${percent}%. `,
      ready: "Python is ready",
    }[state];
    for (const badge of this.#badges) {
      if (badge.dataset.state === state && state !== "starting") continue;
      badge.dataset.state = state;
      badge.textContent = text ?? "";
      if (state === "stalled" || state === "failed") badge.append(button("Retry", retry));
    }
  }
}
