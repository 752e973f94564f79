import type { Context, Levels } from "../src/settings";

/** A trusted workspace in /project with these settings, unless `rest` says otherwise. */
export function contextWith(settings: Record<string, Levels>, rest: Partial<Context> = {}): Context {
  const inspect = (key: string) => settings[key];
  return { inspect, isTrusted: true, folder: "/project", home: "/home/me", interpreter: undefined, ...rest };
}
