// What the settings mean. Nothing here imports vscode, so that it can be tested alone.
import path from "node:path";

/** A setting's explicit values, as WorkspaceConfiguration.inspect gives them. */
export interface Levels {
  globalValue?: unknown;
  workspaceValue?: unknown;
  workspaceFolderValue?: unknown;
}

export interface Context {
  inspect(key: string): Levels | undefined;
  isTrusted: boolean;
  folder: string | undefined;
  home: string;
  /** The Python extension's choice. */
  interpreter: string | undefined;
}

/** Settings whose workspace values count only in a trusted workspace. */
export const restricted = [
  "path",
  "pythonPath",
  "host",
  "target",
  "debug.args",
  "debug.env",
  "debug.cwd",
  "debug.cudaGdbPath",
  "debug.debugDir",
];

const tlspNames: Partial<Record<string, string>> = {
  pythonPath: "tilelang.pythonPath",
  inlayHints: "tilelang.enableInlayHints",
  "debug.args": "tilelang.debug.args",
  "debug.env": "tilelang.debug.extraEnv",
  "debug.cudaGdbPath": "tilelang.debug.cudaGdbPath",
  "debug.debugDir": "tilelang.debug.debugDir",
  "debug.deviceDebug": "tilelang.debug.deviceDebug",
  "debug.breakOnLaunch": "tilelang.debug.breakOnLaunch",
};

type Variables = Record<string, unknown>;

const isString = (value: unknown) => typeof value === "string";
const isBoolean = (value: unknown) => typeof value === "boolean";
const isStrings = (value: unknown): value is string[] => Array.isArray(value) && value.every(isString);
const isVariables = (value: unknown): value is Variables =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The explicit values of our setting, or else of tlsp's, narrowest level first. */
function explicit<T>(context: Context, name: string, isValid: (value: unknown) => value is T): T[] {
  // VS Code withholds only the settings that an installed extension restricts, and tlsp may be gone.
  const useWorkspace = context.isTrusted || !restricted.includes(name);
  const valuesOf = (key: string | undefined) => {
    const levels = (key === undefined ? undefined : context.inspect(key)) ?? {};
    const workspace = useWorkspace ? [levels.workspaceFolderValue, levels.workspaceValue] : [];
    return [...workspace, levels.globalValue].filter(isValid);
  };
  const ours = valuesOf(`tilescope.${name}`);
  return ours.length > 0 ? ours : valuesOf(tlspNames[name]);
}

export function expandHome(text: string, home: string): string {
  return text.replace(/^~(?=\/|$)/, () => home);
}

/** Undefined if the text is empty, or points into a workspace that is absent or untrusted. */
function expandPath(context: Context, text: string | undefined): string | undefined {
  if (!text) return undefined;
  const expanded = expandHome(text, context.home);
  if (path.isAbsolute(expanded) && !expanded.includes("${workspaceFolder}")) return expanded;
  const folder = context.isTrusted ? context.folder : undefined;
  return folder && path.resolve(folder, expanded.split("${workspaceFolder}").join(folder));
}

function folderSetting(context: Context, name: string): string | undefined {
  return expandPath(context, explicit(context, name, isString)[0]);
}

/** A bare name is left for a search of PATH, unless it is hidden, as `.venv` is. */
function programSetting(context: Context, name: string): string | undefined {
  const text = explicit(context, name, isString)[0];
  return text && /^\w[^/]*$/.test(text) ? text : expandPath(context, text);
}

export function commandSetting(context: Context): string | undefined {
  return programSetting(context, "path");
}

export function interpreter(context: Context): string | undefined {
  return context.isTrusted ? (programSetting(context, "pythonPath") ?? context.interpreter) : undefined;
}

function host(context: Context): string | undefined {
  const name = explicit(context, "host", isString)[0];
  return name === "" ? undefined : name;
}

export function scopeColors(context: Context): string {
  return explicit(context, "scopeColors", isString)[0] ?? "overlay";
}

/** Every key is always there, since the server keeps the last value of an absent one. */
export function serverOptions(context: Context) {
  return {
    pythonPath: interpreter(context) ?? "",
    host: host(context) ?? "",
    target: explicit(context, "target", isString)[0] ?? "",
    inlayHints: explicit(context, "inlayHints", isBoolean)[0] ?? true,
    codeLens: explicit(context, "codeLens", isBoolean)[0] ?? true,
    ignore: explicit(context, "ignore", isStrings)[0] ?? [],
    trusted: context.isTrusted,
    static: !context.isTrusted,
  };
}

/** A launch configuration, with what it leaves out taken from the settings. */
export function completeLaunch<T extends Variables>(context: Context, launch: T): T & Variables {
  const on = launch.on ?? host(context);
  // The setting names a debugger of this machine.
  const isHere = on === undefined || on === "gpu" || on === "simulator";
  const place = isHere ? { cudaGdbPath: programSetting(context, "debug.cudaGdbPath") } : { on };
  if (launch.request === "attach") return { ...place, ...launch };
  const environments = [launch.env, ...explicit(context, "debug.env", isVariables)].filter(isVariables);
  return {
    ...(launch.module === undefined && { program: "${file}" }),
    args: explicit(context, "debug.args", isStrings)[0],
    cwd: folderSetting(context, "debug.cwd"),
    pythonPath: interpreter(context),
    ...place,
    debugDir: folderSetting(context, "debug.debugDir"),
    deviceDebug: explicit(context, "debug.deviceDebug", isBoolean)[0],
    breakOnLaunch: explicit(context, "debug.breakOnLaunch", isBoolean)[0],
    ...launch,
    env: environments.reduceRight((wider, narrower) => ({ ...wider, ...narrower }), {}),
  };
}
