import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  type Middleware,
} from "vscode-languageclient/node";
import { findBinary } from "./binary";
import type { Environment } from "./environment";
import { documentSelector } from "./languages";
import { messageOf, showError } from "./messages";
import { listingsChanged, runOutput } from "./protocol";
import { serverOptions } from "./settings";

/** Keeps `tilescope lsp` running, from the right binary and with the current options. */
export class Server {
  private readonly started = new vscode.EventEmitter<LanguageClient>();
  readonly onDidStart = this.started.event;
  private readonly listingsChanged = new vscode.EventEmitter<string>();
  readonly onDidChangeListings = this.listingsChanged.event;

  private readonly log = vscode.window.createOutputChannel("Tilescope", { log: true });
  private readonly runLog = vscode.window.createOutputChannel("Tilescope Run");
  private current: { client: LanguageClient; binary: string } | undefined;
  private failure: unknown;
  private queue = Promise.resolve();

  constructor(
    private readonly environment: Environment,
    private readonly middleware: Middleware,
  ) {
    environment.onDidChange(() => this.enqueue(() => this.update()));
  }

  get runningClient(): LanguageClient | undefined {
    return this.current?.client.isRunning() ? this.current.client : undefined;
  }

  /** Waits for a start that is under way, and throws the reason if there is no server. */
  async client(): Promise<LanguageClient> {
    await this.queue;
    if (this.runningClient) return this.runningClient;
    throw this.failure instanceof Error
      ? this.failure
      : new Error("The server has stopped. Run Tilescope: Restart Server.");
  }

  restart(): Promise<void> {
    return this.enqueue(async () => {
      this.failure = undefined;
      await this.stop();
      await this.update();
    });
  }

  async shutDown(): Promise<void> {
    await this.enqueue(() => this.stop());
    vscode.Disposable.from(this.started, this.listingsChanged, this.log, this.runLog).dispose();
  }

  private enqueue(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error: unknown) => {
      // Each change of a setting tries again, and should not repeat the message.
      if (messageOf(error) !== messageOf(this.failure)) showError(error);
      this.failure = error;
    });
    return this.queue;
  }

  private async update(): Promise<void> {
    const binary = findBinary(this.environment.context());
    if (binary === this.current?.binary && this.runningClient) {
      const settings = { tilescope: this.options() };
      await this.runningClient.sendNotification(DidChangeConfigurationNotification.type, { settings });
    } else {
      await this.stop();
      await this.start(binary);
    }
    this.failure = undefined;
  }

  private options() {
    return serverOptions(this.environment.context());
  }

  private async start(binary: string): Promise<void> {
    const client = new LanguageClient(
      "tilescope",
      "Tilescope",
      { command: binary, args: ["lsp"] },
      {
        documentSelector,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: () => this.options(),
        middleware: {
          ...this.middleware,
          // The raw section could hold a "trusted" from the workspace's own settings file.
          workspace: { configuration: ({ items }) => items.map(() => this.options()) },
        },
      },
    );
    client.onNotification(listingsChanged, ({ uri }) => this.listingsChanged.fire(uri));
    client.onNotification(runOutput, ({ text, first }) => {
      if (first) {
        this.runLog.clear();
        this.runLog.show(true);
      }
      this.runLog.append(text);
    });
    // This also sees the library's own restarts after a crash. The second start() waits until documents are sent.
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running)
        client.start().then(
          () => this.started.fire(client),
          (error: unknown) => this.log.error(messageOf(error)),
        );
    });
    this.current = { client, binary };
    await client.start();
  }

  private async stop(): Promise<void> {
    const client = this.runningClient;
    this.current = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }
}
