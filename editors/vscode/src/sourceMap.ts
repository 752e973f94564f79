/** Lines count from 0. */
export interface SourceMap {
  /** For each line of a listing, the first line of the statement that made it. */
  sourceLines: (number | null)[];
  /** The first and last line of each statement that has several. */
  statements: [number, number][];
}

export interface Link {
  source: number[];
  listing: number[];
}

/** The lines of the statement at a line of the source, and those made from it; none if it made no code. */
export function linkFromSource(map: SourceMap, line: number): Link {
  const around = map.statements.filter(([first, last]) => first <= line && line <= last);
  const innermost = around.sort((a, b) => a[1] - a[0] - (b[1] - b[0]))[0];
  const [first, last] = innermost ?? [line, line];
  const listing = map.sourceLines.flatMap((origin, index) =>
    origin !== null && first <= origin && origin <= last ? [index] : [],
  );
  const source = Array.from({ length: listing.length > 0 ? last - first + 1 : 0 }, (_, index) => first + index);
  return { source, listing };
}

export function linkFromListing(map: SourceMap, line: number): Link {
  const origin = map.sourceLines[line];
  return typeof origin === "number" ? linkFromSource(map, origin) : { source: [], listing: [] };
}
