import * as vscode from "vscode";
import type { LanguageClient, Position } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import type { Environment } from "./environment";
import { requireTrust, showError } from "./messages";
import { testLaunchRequest } from "./protocol";
import { completeLaunch, expandHome } from "./settings";

const defaultLaunch = { type: "tilescope", request: "launch", name: "Debug CUDA Kernel" };
const pathAttributes = ["program", "cwd", "pythonPath", "cudaGdbPath", "debugDir"];

export async function debugFile(uri: vscode.Uri): Promise<void> {
  requireTrust("Debugging");
  await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(uri), {
    ...defaultLaunch,
    program: uri.fsPath,
  });
}

export async function debugTest(client: LanguageClient, uri: vscode.Uri, position: Position): Promise<void> {
  requireTrust("Debugging");
  const textDocument = { uri: client.code2ProtocolConverter.asUri(uri) };
  const launch = await client.sendRequest(testLaunchRequest, { textDocument, position });
  await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(uri), {
    ...defaultLaunch,
    name: "Debug This Test",
    ...launch,
  });
}

export function registerDebugger(environment: Environment): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.debug.registerDebugConfigurationProvider(defaultLaunch.type, {
      resolveDebugConfiguration(folder, launch) {
        const context = environment.context(folder);
        try {
          requireTrust("Debugging");
          findBinary(context);
        } catch (error) {
          showError(error);
          return undefined;
        }
        // F5 with no launch.json gives an empty configuration.
        return completeLaunch(context, { ...defaultLaunch, ...launch });
      },
      resolveDebugConfigurationWithSubstitutedVariables(folder, launch) {
        const { home } = environment.context(folder);
        for (const name of pathAttributes) {
          const value: unknown = launch[name];
          if (typeof value === "string") launch[name] = expandHome(value, home);
        }
        return launch;
      },
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory(defaultLaunch.type, {
      createDebugAdapterDescriptor({ workspaceFolder }) {
        const context = environment.context(workspaceFolder);
        return new vscode.DebugAdapterExecutable(findBinary(context), ["dap"], { cwd: context.folder });
      },
    }),
  );
}
