// Runs notebooks in the page's Python. Reads JSON from stdin, and writes JSON to a file.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [pyodideDirectory, numpyWheel, root, outputPath] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${pyodideDirectory}/pyodide.mjs`));
const pyodide = await loadPyodide({ stdin: () => null });
pyodide.unpackArchive(new Uint8Array(readFileSync(numpyWheel)), "zip", { extractDir: "/site-packages" });
pyodide.mountNodeFS("/project", root);
const runRequests = pyodide.runPython(`
import sys
sys.dont_write_bytecode = True
sys.path += ["/site-packages", "/project", "/project/book/_ext"]
from tests.interpreter.driver import run_requests
run_requests
`);
writeFileSync(outputPath, runRequests(readFileSync(0, "utf8")));
