// Migrations of the work that earlier versions of the book saved in the browser or to a file.
import RENAMED_IDENTIFIERS from "./renamed-identifiers.json" with { type: "json" };

/** Each work record has this `version`. Records of versions 1 and 2 have none. */
export const WORK_VERSION = 3;

const STRING = /([A-Za-z]*)(?:"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/;
const KEYWORD_ARGUMENT = /(?<=[(,]\s*)\w+=(?!=)/;
const NAME = /(\.|def (?=\w+\(self))?(\w+)/;
const TOKEN = new RegExp(`#.*|${STRING.source}|${KEYWORD_ARGUMENT.source}|${NAME.source}`, "g");

/** Apply `renames` to Python source. A key that starts with a dot names a method. */
function renameIdentifiers(source, renames) {
  const renameField = (field) => renameIdentifiers(field, renames);
  return source.replace(TOKEN, (token, stringPrefix, methodPrefix = "", name) => {
    if (/f/i.test(stringPrefix ?? "")) return token.replace(/\{[^{}]*\}/g, renameField);
    const key = methodPrefix ? `.${name}` : name;
    return name && Object.hasOwn(renames, key) ? methodPrefix + renames[key] : token;
  });
}

/**
 * Version 3 renamed variables that the chapters' cells share. Return `record` with the new names,
 * and with its original text among the earlier ones, or `record` itself if it needs no change.
 */
export function migrateRecord(key, record) {
  const renames = RENAMED_IDENTIFIERS[key.match(/^work\/(.+)\/[^/]+$/)?.[1]];
  if (!renames || record?.version || typeof record?.text !== "string") return record;
  const text = renameIdentifiers(record.text, renames);
  if (text === record.text) return record;
  const earlier = [...(record.earlier ?? []), record.text];
  return { ...record, text, earlier, version: WORK_VERSION };
}

/** Return the key and record for an exercise's text, which version 1 stored as `PAGE:NAME`. */
export function migrateVersion1Answer(name, text) {
  const [page, exercise, beforeReset] = name.split(":");
  return [`work/${page}/${exercise}`, beforeReset ? { earlier: [text] } : { text }];
}
