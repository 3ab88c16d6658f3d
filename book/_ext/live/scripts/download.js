// A worker that fetches and unpacks Python's packs, which sphinx/python_packs.py describes.
import { XzReadableStream } from "xz-decompress";
import { keptFiles } from "./kept.js";

const HEADER_BYTES = 64;

const BREATH = 100; // ms
let breathed = 0;

/**
 * Unpacking what has already arrived would never return to the event loop. When the reader leaves
 * the page, Chromium ends such a worker by force, and in the middle of a stream that can crash the tab.
 */
async function breathe() {
  if (performance.now() - breathed < BREATH) return;
  await new Promise((resume) => setTimeout(resume));
  breathed = performance.now();
}

/** Hand the page each file as soon as it is whole. Resolves to all that was read. */
async function deliver(stream) {
  const [reader, chunks] = [stream.getReader(), []];
  let rest = new Uint8Array();
  async function take(size) {
    const taken = new Uint8Array(size);
    for (let filled = 0; filled < size; ) {
      if (!rest.length) {
        await breathe();
        const { done, value } = await reader.read();
        if (done) return null;
        chunks.push((rest = value));
      }
      const piece = rest.subarray(0, size - filled);
      taken.set(piece, filled);
      [filled, rest] = [filled + piece.length, rest.subarray(piece.length)];
    }
    return taken;
  }
  for (let header; (header = await take(HEADER_BYTES)); ) {
    const [name, size] = new TextDecoder().decode(header).split(" ");
    const content = await take(Number(size));
    self.postMessage({ name, content }, [content.buffer]);
  }
  return chunks;
}

function counted(response) {
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const transform = (chunk, output) => {
    self.postMessage({ received: chunk.length });
    output.enqueue(chunk);
  };
  return response.body.pipeThrough(new TransformStream({ transform }));
}

async function download({ library, runtime, pack, fresh }) {
  const kept = keptFiles(runtime);
  const sources = [library, pack].map(async (url) => {
    const copy = !fresh && (await kept.get(url));
    return { url, copy, response: copy || (await fetch(url, { cache: fresh ? "reload" : "force-cache" })) };
  });
  const unpacked = [];
  for (const { url, copy, response } of await Promise.all(sources)) {
    if (copy) await deliver(new Response(copy).body);
    else unpacked.push([url, await deliver(new XzReadableStream(counted(response)))]);
  }
  for (const url of await kept.list()) if (url !== library && !url.startsWith(runtime)) await kept.remove(url);
  // Kept unpacked, so that a later page is spared that work too.
  for (const [url, chunks] of unpacked) await kept.put(url, await new Blob(chunks).arrayBuffer());
}

self.onmessage = ({ data }) =>
  download(data).then(
    () => self.postMessage({ done: true }),
    () => self.postMessage({ failed: true }),
  );
