import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { findBinary } from "../src/binary";
import { contextWith } from "./context";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "tilescope-"));
after(() => fs.rmSync(root, { recursive: true }));

function program(name: string): string {
  const file = path.join(root, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, "", { mode: 0o755 });
  return file;
}

const named = program("opt/tilescope");
const python = program("env/bin/python");
const beside = program("env/bin/tilescope");
const inProject = program("project/.venv/bin/tilescope");
const onPath = program("bin/tilescope");
const searchPath = path.dirname(onPath);
const folder = path.join(root, "project");

test("the command is the setting, else beside the interpreter, else on PATH", () => {
  const setting = { "tilescope.path": { globalValue: named } };
  assert.equal(findBinary(contextWith(setting, { interpreter: python }), searchPath), named);
  assert.equal(findBinary(contextWith({}, { interpreter: python }), searchPath), beside);
  assert.equal(findBinary(contextWith({}, { interpreter: path.join(root, "env") }), searchPath), beside);
  assert.equal(findBinary(contextWith({}, { folder }), searchPath), inProject);
  assert.equal(findBinary(contextWith({}), searchPath), onPath);
});

test("Restricted Mode looks only in the absolute folders of PATH", () => {
  const context = contextWith({}, { folder, interpreter: python, isTrusted: false });
  assert.equal(findBinary(context, searchPath), onPath);
  assert.throws(() => findBinary(context, path.relative(".", searchPath)), /Trust the workspace/);
});

test("a wrong setting is reported, and not replaced by another command", () => {
  const context = contextWith({ "tilescope.path": { globalValue: root } });
  assert.throws(() => findBinary(context, searchPath), /tilescope\.path names .* no such program/);
});
