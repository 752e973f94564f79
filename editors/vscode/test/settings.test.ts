import assert from "node:assert/strict";
import { test } from "node:test";
import manifest from "../package.json";
import { servedLanguages } from "../src/languages";
import { commandSetting, completeLaunch, interpreter, restricted, serverOptions } from "../src/settings";
import { contextWith } from "./context";

test("with nothing set, every option is sent, so that the server forgets earlier values", () => {
  assert.deepEqual(serverOptions(contextWith({})), {
    pythonPath: "",
    host: "",
    target: "",
    inlayHints: true,
    codeLens: true,
    ignore: [],
    trusted: true,
    static: false,
  });
});

test("the interpreter is our setting, else tlsp's, else the Python extension's", () => {
  const chosen = { interpreter: "/chosen/python" };
  const tlsp = { "tilelang.pythonPath": { workspaceValue: "/tlsp/python" } };
  const ours = (globalValue: string) => ({ ...tlsp, "tilescope.pythonPath": { globalValue } });
  assert.equal(interpreter(contextWith(ours("/ours/python"), chosen)), "/ours/python");
  assert.equal(interpreter(contextWith(tlsp, chosen)), "/tlsp/python");
  assert.equal(interpreter(contextWith({}, chosen)), "/chosen/python");
  assert.equal(interpreter(contextWith(ours(""), chosen)), "/chosen/python");
});

test("our setting wins over tlsp's even when it is set to its default", () => {
  const tlsp = { "tilelang.enableInlayHints": { globalValue: false } };
  assert.equal(serverOptions(contextWith(tlsp)).inlayHints, false);
  assert.equal(serverOptions(contextWith({ ...tlsp, "tilescope.inlayHints": { globalValue: true } })).inlayHints, true);
});

test("the narrowest level wins, and a value of the wrong type is passed over", () => {
  const target = { globalValue: "sm_80", workspaceValue: "H100", workspaceFolderValue: 90 };
  assert.equal(serverOptions(contextWith({ "tilescope.target": target })).target, "H100");
});

test("paths are expanded, and bare names are left for PATH", () => {
  for (const [text, expected] of [
    ["${workspaceFolder}/env/bin/python", "/project/env/bin/python"],
    ["${workspaceFolder}", "/project"],
    ["~/env", "/home/me/env"],
    ["env/bin/python", "/project/env/bin/python"],
    [".venv", "/project/.venv"],
    ["/opt/a~b/python", "/opt/a~b/python"],
    ["python3.12", "python3.12"],
  ])
    assert.equal(interpreter(contextWith({ "tilescope.pythonPath": { globalValue: text } })), expected);
});

test("Restricted Mode is static, whatever the settings say", () => {
  const settings = {
    "tilescope.trusted": { workspaceValue: true, globalValue: true },
    "tilescope.static": { workspaceValue: false, globalValue: false },
    "tilescope.target": { workspaceValue: "H100", globalValue: "sm_80" },
    "tilelang.pythonPath": { workspaceValue: "/project/python" },
    "tilelang.enableInlayHints": { workspaceValue: false },
  };
  assert.deepEqual(serverOptions(contextWith(settings, { isTrusted: false, interpreter: "/project/.venv" })), {
    pythonPath: "",
    host: "",
    target: "sm_80",
    inlayHints: false,
    codeLens: true,
    ignore: [],
    trusted: false,
    static: true,
  });
});

test("Restricted Mode takes no command from the workspace, even through a user setting", () => {
  const command = (levels: object) => commandSetting(contextWith({ "tilescope.path": levels }, { isTrusted: false }));
  assert.equal(command({ workspaceValue: "/project/run", globalValue: "~/tilescope" }), "/home/me/tilescope");
  assert.equal(command({ workspaceFolderValue: "/project/run" }), undefined);
  assert.equal(command({ globalValue: "${workspaceFolder}/build/tilescope" }), undefined);
  assert.equal(command({ globalValue: "build/tilescope" }), undefined);
});

const tlspDebugging = {
  "tilelang.debug.cudaGdbPath": { workspaceValue: "~/cuda-gdb" },
  "tilelang.debug.deviceDebug": { workspaceValue: false },
  "tilelang.debug.breakOnLaunch": { workspaceValue: true },
  "tilelang.debug.args": { workspaceValue: ["--m", "64"] },
  "tilelang.debug.extraEnv": { globalValue: { A: "user", B: "user" }, workspaceValue: { B: "project", C: "project" } },
  "tilelang.debug.debugDir": { workspaceValue: "debug" },
};

test("tlsp's debug settings fill a launch configuration", () => {
  assert.deepEqual(completeLaunch(contextWith(tlspDebugging, { interpreter: "/chosen/python" }), {}), {
    program: "${file}",
    args: ["--m", "64"],
    env: { A: "user", B: "project", C: "project" },
    cwd: undefined,
    pythonPath: "/chosen/python",
    cudaGdbPath: "/home/me/cuda-gdb",
    debugDir: "/project/debug",
    deviceDebug: false,
    breakOnLaunch: true,
  });
});

test("a launch configuration wins over the settings, variable by variable", () => {
  const launch = completeLaunch(contextWith(tlspDebugging), { args: [], breakOnLaunch: false, env: { C: "launch" } });
  assert.deepEqual([launch.args, launch.breakOnLaunch], [[], false]);
  assert.deepEqual(launch.env, { A: "user", B: "project", C: "launch" });
});

test("a module takes the place of the open file", () => {
  assert.equal("program" in completeLaunch(contextWith({}), { module: "pytest" }), false);
});

test("the host serves launches that name no place, without this machine's debugger, and only with trust", () => {
  const settings = { ...tlspDebugging, "tilescope.host": { workspaceValue: "box" } };
  const place = (launch: object, isTrusted = true) => {
    const { on, cudaGdbPath } = completeLaunch(contextWith(settings, { isTrusted }), { ...launch });
    return [on, cudaGdbPath];
  };
  assert.deepEqual(place({}), ["box", undefined]);
  assert.deepEqual(place({ on: "gpu" }), ["gpu", "/home/me/cuda-gdb"]);
  assert.deepEqual(place({}, false), [undefined, undefined]);
  assert.equal(serverOptions(contextWith(settings)).host, "box");
});

test("attaching takes only the debugger from the settings", () => {
  const attach = { request: "attach", processId: 7 };
  assert.deepEqual(completeLaunch(contextWith(tlspDebugging), attach), { ...attach, cudaGdbPath: "/home/me/cuda-gdb" });
});

test("Restricted Mode drops the workspace's values of tlsp's debug settings", () => {
  const { args, cudaGdbPath, debugDir, env } = completeLaunch(contextWith(tlspDebugging, { isTrusted: false }), {});
  assert.deepEqual([args, cudaGdbPath, debugDir, env], [undefined, undefined, undefined, { A: "user", B: "user" }]);
});

test("package.json restricts the same settings, and serves the same languages", () => {
  assert.deepEqual(
    manifest.capabilities.untrustedWorkspaces.restrictedConfigurations,
    restricted.map((name) => `tilescope.${name}`),
  );
  assert.deepEqual(
    manifest.activationEvents.filter((event) => event.startsWith("onLanguage:")),
    servedLanguages.map((language) => `onLanguage:${language}`),
  );
});
