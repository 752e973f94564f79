import assert from "node:assert/strict";
import { test } from "node:test";
import { linkFromListing, linkFromSource, type SourceMap } from "../src/sourceMap";

const map: SourceMap = { sourceLines: [null, 0, 4, 7, 4], statements: [[4, 6]] };
const nothing = { source: [], listing: [] };

test("any line of a statement leads to all the lines that it made", () => {
  for (const line of [4, 5, 6]) assert.deepEqual(linkFromSource(map, line), { source: [4, 5, 6], listing: [2, 4] });
  assert.deepEqual(linkFromSource(map, 2), nothing);
});

test("a line of the listing leads to its whole statement", () => {
  assert.deepEqual(linkFromListing(map, 4), { source: [4, 5, 6], listing: [2, 4] });
  assert.deepEqual(linkFromListing(map, 1), { source: [0], listing: [1] });
  assert.deepEqual(linkFromListing(map, 0), nothing);
  assert.deepEqual(linkFromListing(map, 5), nothing);
});
