import fs from "node:fs";
import path from "node:path";
import { commandSetting, interpreter, type Context } from "./settings";

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function places(name: string, searchPath: string): string[] {
  if (path.isAbsolute(name)) return [name];
  // A relative entry would be looked up in the workspace, which may be untrusted.
  const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, name));
}

function besideInterpreter(context: Context, searchPath: string): string[] {
  const python = interpreter(context) ?? (context.isTrusted && context.folder && path.join(context.folder, ".venv"));
  if (!python) return [];
  const program = places(python, searchPath).find(isProgram);
  if (program) return [path.join(path.dirname(program), "tilescope")];
  return path.isAbsolute(python) ? [path.join(python, "bin", "tilescope")] : [];
}

export class MissingBinary extends Error {}

/** The path of the tilescope command. Throws MissingBinary, with a message for the user. */
export function findBinary(context: Context, searchPath = process.env.PATH ?? ""): string {
  const named = commandSetting(context);
  const candidates = named
    ? places(named, searchPath)
    : [...besideInterpreter(context, searchPath), ...places("tilescope", searchPath)];
  const found = candidates.find(isProgram);
  if (found) return found;
  if (named) throw new MissingBinary(`The setting tilescope.path names ${named}, but there is no such program.`);
  throw new MissingBinary(
    context.isTrusted
      ? "The tilescope command is neither beside the interpreter nor on PATH. Install it, or set tilescope.path."
      : "The tilescope command is not on PATH, and Restricted Mode runs nothing from the workspace. " +
          "Trust the workspace, or set tilescope.path in your user settings.",
  );
}
