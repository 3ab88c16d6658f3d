// Calls a function of module_archives.py in Pyodide, the one Python that writes the browser's bytecode.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [script, folder, name, archive] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.FS.writeFile("/tmp/given.zip", readFileSync(archive));
pyodide.mountNodeFS("/out", process.cwd());
pyodide.runPython(readFileSync(script, "utf8"));
pyodide.runPython(`${name}("/tmp/given.zip", Path("/out"))`);
