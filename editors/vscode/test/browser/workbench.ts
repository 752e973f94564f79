// code-server with the packaged extension, in headless Chromium, with everything in a temporary folder.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import type { TestContext } from "node:test";
import { chromium, type Locator, type Page } from "playwright-core";

export const repository = path.resolve("../..");
const patienceMs = 1000 * Number(process.env.TILESCOPE_PATIENCE ?? 180);

function tool(variable: string, fallback: string): string {
  const name = process.env[variable] ?? fallback;
  const folders = name.includes("/") ? [repository] : (process.env.PATH ?? "").split(path.delimiter);
  const found = folders.map((folder) => path.resolve(folder, name)).find((file) => fs.existsSync(file));
  assert.ok(found, `There is no program ${name}. Install it, or set ${variable}.`);
  return found;
}

export const binary = tool("TILESCOPE_BINARY", "build/bin/tilescope");

const quietSettings = {
  "chat.disableAIFeatures": true,
  "editor.fontSize": 13,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "breadcrumbs.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Default Light Modern",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export interface Setup {
  /** Contents by path in the project. Those that start with #! are executable. */
  files: Record<string, string>;
  /** The user's settings for the remote side, which code-server is to its browser. */
  remoteSettings: object;
  isTrusted: boolean;
  /** The files of other extensions to install, by identifier. */
  extensions?: Record<string, Record<string, string>>;
}

function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
}

export class Workbench {
  private constructor(
    readonly page: Page,
    readonly project: string,
  ) {}

  static async start(test: TestContext, setup: Setup): Promise<Workbench> {
    const cleanUps: (() => unknown)[] = [];
    test.after(async () => {
      for (const cleanUp of cleanUps.reverse()) await cleanUp();
    });
    const root = fs.mkdtempSync(path.join(os.tmpdir(), "tilescope-"));
    cleanUps.push(() => fs.rmSync(root, { recursive: true, maxRetries: 10 }));
    const project = path.join(root, "kernels");
    writeFiles(project, setup.files);
    writeFiles(root, {
      "user/User/settings.json": JSON.stringify(quietSettings),
      "user/Machine/settings.json": JSON.stringify(setup.remoteSettings),
    });
    for (const [id, files] of Object.entries(setup.extensions ?? {}))
      writeFiles(path.join(root, "extensions", id), files);

    const codeServer = tool("TILESCOPE_CODE_SERVER", ".venv/tools/code-server/bin/code-server");
    const env = {
      ...process.env,
      // conda-forge's launcher runs the first node on PATH, and needs its own.
      PATH: [path.dirname(codeServer), process.env.PATH].join(path.delimiter),
      EXTENSIONS_GALLERY: "{}",
      DISPLAY: undefined,
      WAYLAND_DISPLAY: undefined,
      QT_QPA_PLATFORM: undefined,
      ...Object.fromEntries(
        ["CONFIG", "DATA", "STATE", "CACHE"].map((name) => [`XDG_${name}_HOME`, path.join(root, name)]),
      ),
    };
    const folders = ["--user-data-dir", path.join(root, "user"), "--extensions-dir", path.join(root, "extensions")];
    execFileSync(codeServer, [...folders, "--install-extension", path.resolve("tilescope.vsix")], {
      env,
      stdio: "pipe",
    });

    const options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
    if (setup.isTrusted) options.push("--disable-workspace-trust");
    const server = spawn(codeServer, [...folders, ...options, "--disable-proxy"], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const exited = once(server, "exit");
    cleanUps.push(() => {
      if (server.pid && server.exitCode === null) process.kill(-server.pid);
      return exited;
    });
    let address: string | undefined;
    for await (const line of readline.createInterface(server.stdout)) {
      if ((address = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0])) break;
    }
    assert.ok(address, "code-server did not start");
    server.stdout.resume();

    const browser = await chromium.launch({
      executablePath: tool("TILESCOPE_CHROMIUM", "chromium"),
      args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
    });
    cleanUps.push(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1700, height: 900 } });
    cleanUps.push(() => page.screenshot({ path: `dist/browser/${test.name.replace(/\W+/g, "-")}.png` }));
    page.setDefaultTimeout(patienceMs);
    await page.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    await page.goto(`${address}/?folder=${encodeURIComponent(project)}`);
    return new Workbench(page, project);
  }

  async openFile(name: string): Promise<void> {
    await this.page.getByRole("treeitem", { name }).first().dblclick();
    await this.editor(name).locator(".view-line").first().waitFor();
  }

  /** Runs a command of the palette. */
  async run(command: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${command}`);
    await this.pick(command);
  }

  async pick(label: string): Promise<void> {
    await this.page.locator(".quick-input-list .label-name").getByText(label, { exact: true }).first().click();
  }

  /** Resizes a part of the window by its left edge, or if `by.x` is 0 by its top edge. */
  async dragEdge(part: Locator, by: { x: number; y: number }): Promise<void> {
    const box = await part.boundingBox();
    assert.ok(box);
    const [x, y] = by.x === 0 ? [box.x + box.width / 2, box.y] : [box.x, box.y + box.height / 2];
    await this.page.mouse.move(x, y);
    await this.page.mouse.down();
    await this.page.mouse.move(x + by.x, y + by.y, { steps: 5 });
    await this.page.mouse.up();
  }

  editor(name: string): Locator {
    return this.page.locator(`.editor-instance .monaco-editor[data-uri*="/${name}"]`);
  }

  line(name: string, text: string): Locator {
    return this.editor(name).locator(".view-line", { hasText: text }).first();
  }

  /** Puts the cursor on the first line in sight that has this text. */
  async click(name: string, text: string): Promise<void> {
    await this.line(name, text).click({ position: { x: 4, y: 8 } });
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  /** The text of the lines in sight that have the linked highlight. */
  async linkedLines(name: string): Promise<string> {
    return this.editor(name).evaluate((editor) => {
      const highlights = [...editor.querySelectorAll('.view-overlays [class*="TextEditorDecorationType"]')];
      const tops = highlights
        .filter((highlight) => getComputedStyle(highlight).backgroundColor.startsWith("rgba(59, 130, 246"))
        .map((highlight) => highlight.parentElement?.style.top);
      const lines = [...editor.querySelectorAll<HTMLElement>(".view-line")].filter(({ style }) =>
        tops.includes(style.top),
      );
      return lines.map((line) => line.textContent.replaceAll("\u00a0", " ")).join("\n");
    });
  }
}

/** Retries until the assertions in `check` hold. */
export async function eventually(check: () => Promise<void> | void): Promise<void> {
  for (const deadline = Date.now() + patienceMs; ;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
  }
}
