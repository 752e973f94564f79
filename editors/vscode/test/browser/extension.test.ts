import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { binary, eventually, repository, Workbench } from "./workbench";

const python = path.join(repository, ".venv/bin/python");
const gemm = fs.readFileSync(path.join(repository, "examples/gemm.py"), "utf8");
const notCleared = gemm.replace(/ +T\.clear\(acc\)\n/, "");
const reporter = "import os, sys\nprint('ran with', sys.argv[1:], os.environ['FLAVOUR'])\n";
const twoTests = `# A test of torch code.
def test_first():
    print("the first has run")
class TestIt:
    def test_second(self):
        print("the second has run")
`;

/** An interpreter that leaves a file NAME.ran beside itself. */
const recorder = `#!/bin/sh\ntouch "$0.ran"\nexec '${python}' "$@"\n`;

function hasRun(workbench: Workbench, program: string): boolean {
  return fs.existsSync(path.join(workbench.project, `${program}.ran`));
}

test("a trusted workspace", async (context) => {
  const tlspSettings = {
    "tilelang.pythonPath": python,
    "tilelang.debug.cudaGdbPath": "gdb",
    "tilelang.debug.args": ["two words"],
    "tilelang.debug.extraEnv": { FLAVOUR: "mint" },
  };
  const workbench = await Workbench.start(context, {
    isTrusted: true,
    remoteSettings: { "tilescope.path": binary, "tilescope.target": "sm_80" },
    files: {
      "gemm.py": notCleared,
      "report.py": reporter,
      "test_two.py": twoTests,
      ".vscode/settings.json": JSON.stringify(tlspSettings),
    },
  });
  const { page } = workbench;
  const colourOf = (name: string) =>
    workbench
      .line("gemm.py", "T.gemm(")
      .getByText(name, { exact: true })
      .evaluate((element) => getComputedStyle(element).color);
  await workbench.openFile("gemm.py");
  await workbench.run("View: Toggle Primary Side Bar Visibility");

  await context.test("shows hints, and colours buffers by scope", async () => {
    await workbench.line("gemm.py", "f16[128, 64]").waitFor();
    await eventually(async () => {
      assert.deepEqual([await colourOf("b"), await colourOf("acc")], ["rgb(180, 80, 10)", "rgb(26, 127, 69)"]);
    });
  });

  await context.test("shows a diagnostic", async () => {
    await workbench.editor("gemm.py").locator(".squiggly-warning").first().waitFor();
    await workbench.run("Problems: Focus on Problems View");
    await page.locator(".markers-panel .monaco-list-row", { hasText: "read before anything writes it" }).waitFor();
    // To leave room for the whole kernel.
    await workbench.dragEdge(page.locator(".part.panel"), { x: 0, y: 160 });
  });

  await context.test("opens generated source, linked both ways", async () => {
    await workbench.click("gemm.py", "T.max(");
    await workbench.run("Tilescope: Open Generated Source");
    await eventually(async () => assert.match(await workbench.linkedLines("gemm_relu.cu"), /max\(/));
    await workbench.click("gemm_relu.cu", "(C +");
    await eventually(async () => assert.match(await workbench.linkedLines("gemm.py"), /^ +T\.copy\(acc, C.*$/));
    await workbench.click("gemm.py", "T.max(");
    await eventually(async () => assert.match(await workbench.linkedLines("gemm.py"), /^ +acc\[i, j\] = T\.max.*$/));
    if (process.env.TILESCOPE_SCREENSHOT) {
      const lens = workbench.editor("gemm.py").locator(".codelens-decoration", { hasText: "registers" });
      await lens.filter({ hasNotText: "compiling" }).waitFor();
      await workbench.dragEdge(page.locator(".editor-group-container").last(), { x: 190, y: 0 });
      await page.mouse.move(0, 0);
      await page.waitForTimeout(1500); // the dragged edge fades
      await page.screenshot({ path: path.resolve(repository, process.env.TILESCOPE_SCREENSHOT) });
    }
  });

  await context.test("does not cut long hints short", async () => {
    await workbench.line("gemm.py", "ldmatrix, no bank conflict").waitFor();
  });

  await context.test("refreshes it after an edit, and says when it cannot", async () => {
    await workbench.click("gemm.py", "T.max(");
    await page.keyboard.press("End");
    await page.keyboard.insertText(" + T.exp(acc[i, j]) + ");
    const outOfDate = page.locator(".statusbar-item", { hasText: "is out of date" });
    await outOfDate.locator(".codicon-warning").waitFor();
    assert.equal(await workbench.linkedLines("gemm_relu.cu"), "");
    await page.keyboard.insertText("1");
    await eventually(async () => assert.match(await workbench.linkedLines("gemm_relu.cu"), /expf\(/));
    await outOfDate.waitFor({ state: "hidden" });
  });

  await context.test("opens other listings from a code lens and from the palette", async () => {
    await workbench.editor("gemm.py").locator(".codelens-decoration a", { hasText: "PTX" }).click();
    await workbench.click("gemm.py", "T.gemm(");
    await eventually(async () => assert.match(await workbench.linkedLines("gemm_relu.ptx"), /\.[bsu]32/));
    await workbench.run("Tilescope: Open Listing (TIR, PTX, SASS)...");
    await workbench.pick("SASS");
    await eventually(async () => assert.match(await workbench.linkedLines("gemm_relu.sass"), / R\d+, /));
  });

  await context.test("keeps a listing linked after a restart", async () => {
    await workbench.run("Tilescope: Restart Server");
    await workbench.click("gemm.py", "T.gemm(");
    await page.keyboard.press("Home");
    await page.keyboard.press("Control+Shift+Enter");
    await page.keyboard.press("ArrowDown");
    await eventually(async () => assert.match(await workbench.linkedLines("gemm.py"), /^ +T\.gemm\(.*$/));
  });

  await context.test("passes a dry run and the window on to the server", async () => {
    await workbench.run("Tilescope: Dry Run");
    await workbench.notification("Kernel calls recorded by the dry run").waitFor();
    await workbench.run("Tilescope: Open in Tilescope");
    await workbench.notification("There is no display").waitFor();
  });

  await context.test("follows a change of settings", async () => {
    const file = path.join(workbench.project, ".vscode/settings.json");
    const changes = { "tilelang.enableInlayHints": false, "tilescope.scopeColors": "semanticTokens" };
    fs.writeFileSync(file, JSON.stringify({ ...tlspSettings, ...changes }));
    await workbench.line("gemm.py", "f16[128, 64]").waitFor({ state: "hidden" });
    // The theme's colours for strings and for types.
    await eventually(async () => {
      assert.deepEqual([await colourOf("b"), await colourOf("acc")], ["rgb(163, 21, 21)", "rgb(38, 127, 153)"]);
    });
  });

  await context.test("debugs a script, by the command and by F5, with tlsp's settings", async () => {
    await workbench.run("File: Revert File");
    await workbench.run("View: Toggle Primary Side Bar Visibility");
    await workbench.openFile("report.py");
    const output = page.locator(".repl .monaco-list-row", { hasText: "ran with ['two words'] mint" });
    await workbench.run("Tilescope: Debug CUDA Kernel");
    await output.waitFor();
    await page.locator(".debug-toolbar").waitFor({ state: "hidden" });
    await page.getByRole("button", { name: "Clear Console" }).click();
    await output.waitFor({ state: "hidden" });
    await workbench.click("report.py", "import");
    await page.keyboard.press("F5");
    await output.waitFor();
  });

  await context.test("debugs one test, by its lens and by the command", async () => {
    await page.locator(".debug-toolbar").waitFor({ state: "hidden" });
    await workbench.run("View: Show Explorer");
    await workbench.openFile("test_two.py");
    const said = (text: string) => page.locator(".repl .monaco-list-row", { hasText: text });
    await page.locator(".codelens-decoration a", { hasText: "Debug this test" }).first().click();
    await said("the first has run").waitFor();
    await page.locator(".debug-toolbar").waitFor({ state: "hidden" });
    assert.equal(await said("the second has run").count(), 0);
    await workbench.click("test_two.py", "second has");
    await workbench.run("Tilescope: Debug This Test");
    await said("the second has run").waitFor();
  });
});

test("Restricted Mode runs nothing until the workspace is trusted", async (context) => {
  const workbench = await Workbench.start(context, {
    isTrusted: false,
    remoteSettings: { "tilescope.path": binary, "tilescope.target": "sm_80" },
    files: {
      "gemm.py": gemm,
      ".venv/bin/python": recorder,
      "tools/python": recorder,
      "tools/tilescope": recorder.replace(python, binary),
      ".vscode/settings.json": JSON.stringify({
        "tilescope.path": "${workspaceFolder}/tools/tilescope",
        "tilelang.pythonPath": "${workspaceFolder}/tools/python",
        "tilescope.trusted": true,
        "tilescope.static": false,
      }),
    },
  });
  const { page } = workbench;
  await workbench.openFile("gemm.py");
  await workbench.line("gemm.py", "f16[128, 64]").waitFor();
  await workbench.run("Tilescope: Debug CUDA Kernel");
  await workbench.notification("Debugging runs this workspace's code").waitFor();
  await workbench.run("Tilescope: Open Generated Source");
  const refusal = workbench.notification("Compiling a kernel runs this workspace's code");
  await refusal.waitFor();
  // Far longer than the server waits before a compile.
  await page.waitForTimeout(3000);
  const programs = [".venv/bin/python", "tools/python", "tools/tilescope"];
  const ran = () => programs.filter((program) => hasRun(workbench, program));
  assert.deepEqual(ran(), []);

  await refusal.getByRole("button", { name: "Manage Trust" }).click();
  await page
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await eventually(() => assert.deepEqual(ran(), ["tools/python", "tools/tilescope"]));
});

// The real one is in no registry that the tests use.
const pythonExtension = {
  "package.json": JSON.stringify({
    name: "python",
    publisher: "ms-python",
    version: "0.0.1",
    engines: { vscode: "^1.91.0" },
    main: "main.js",
    activationEvents: [],
    contributes: { commands: [{ command: "python.next", title: "Next Interpreter" }] },
  }),
  "main.js": `
    const vscode = require("vscode");
    exports.activate = () => {
      const changed = new vscode.EventEmitter();
      let number = 0;
      vscode.commands.registerCommand("python.next", () => changed.fire(++number));
      const getActiveEnvironmentPath = (folder) => ({ path: folder.fsPath + "/env" + number + "/bin/python" });
      return { environments: { getActiveEnvironmentPath, onDidChangeActiveEnvironmentPath: changed.event } };
    };`,
};

test("the Python extension's interpreter is followed, and the command is found beside it", async (context) => {
  const workbench = await Workbench.start(context, {
    isTrusted: true,
    remoteSettings: { "tilescope.path": "/no/such/tilescope" },
    extensions: { "ms-python.python-0.0.1": pythonExtension },
    files: {
      "gemm.py": gemm,
      "env0/bin/python": recorder,
      "env0/bin/tilescope": recorder.replace(python, binary),
      "env1/bin/python": recorder,
      "env1/bin/tilescope": recorder.replace(python, binary),
      ".vscode/settings.json": "{}",
    },
  });
  await workbench.openFile("gemm.py");
  await workbench.notification("there is no such program").getByRole("button", { name: "Open Setting" }).waitFor();

  fs.writeFileSync(path.join(workbench.project, ".vscode/settings.json"), '{"tilescope.path": ""}');
  await eventually(() => assert.ok(hasRun(workbench, "env0/bin/tilescope") && hasRun(workbench, "env0/bin/python")));
  assert.ok(!hasRun(workbench, "env1/bin/python"));
  await workbench.run("Next Interpreter");
  await eventually(() => assert.ok(hasRun(workbench, "env1/bin/tilescope") && hasRun(workbench, "env1/bin/python")));
});
