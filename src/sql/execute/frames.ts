// The frames of a window, and aggregates over them.

import type { Arena } from '../../formats/batch/arena.ts';
import type { Column } from '../../formats/batch/column.ts';
import { compareScalars, NANOS_PER_SECOND, type Scalar, scalarAt } from '../../formats/batch/scalar.ts';
import { takeColumn } from '../../formats/batch/take.ts';
import { allRows } from '../../formats/expression/columns.ts';
import { powerOfTen } from '../../formats/expression/decimal.ts';
import type { Accumulator } from '../functions/accumulator.ts';
import { createAccumulator } from '../functions/aggregates.ts';
import type { Ranges, WindowRows } from '../functions/window-functions.ts';
import type { FunctionCall } from '../plan/plan.ts';
import type { Frame } from '../syntax/query-tree.ts';

export interface Ordering extends Pick<WindowRows, 'partitions' | 'peers'> {
  /** The first key of ORDER BY. */
  readonly key?: { readonly column: Column; readonly descending: boolean; readonly nullsFirst: boolean };
}

/** A distance counts days for dates, and seconds for timestamps. */
function moved(value: Scalar, distance: number, { type }: Column): Scalar {
  if (typeof value === 'number') return value + distance;
  const unit = type.kind === 'decimal' ? powerOfTen(type.scale) : type.kind === 'timestamp' ? NANOS_PER_SECOND : 1n;
  return (value as bigint) + BigInt(distance) * unit;
}

/** The edge at a distance in value from each row. The frame of a NULL is the other NULLs. */
function edgesByValue({ partitions, peers, key }: Ordering, distance: number, edge: keyof Ranges): Int32Array {
  const { column, descending, nullsFirst } = key as NonNullable<Ordering['key']>;
  const direction = descending ? -1 : 1;
  let next = 0;
  return partitions.starts.map((first, row) => {
    const value = scalarAt(column, row);
    if (value === null) return peers[edge][row];
    const bound = moved(value, direction * distance, column);
    const precedes = (other: Scalar | null): boolean =>
      other === null ? nullsFirst : direction * compareScalars(other, bound) < (edge === 'starts' ? 0 : 1);
    next = Math.max(next, first);
    while (next < partitions.ends[row] && precedes(scalarAt(column, next))) next++;
    return next;
  });
}

function edges(ordering: Ordering, unit: Frame['unit'], distance: number, edge: keyof Ranges): Int32Array {
  const { starts, ends } = ordering.partitions;
  if (!Number.isFinite(distance)) return distance < 0 ? starts : ends;
  if (unit === 'range') return distance === 0 ? ordering.peers[edge] : edgesByValue(ordering, distance, edge);
  return starts.map((first, row) => Math.min(Math.max(row + distance + Number(edge === 'ends'), first), ends[row]));
}

export function framesOf(ordering: Ordering, { unit, start, end }: Frame): Ranges {
  return { starts: edges(ordering, unit, start, 'starts'), ends: edges(ordering, unit, end, 'ends') };
}

function withAccumulator<T>(call: FunctionCall, work: (accumulator: Accumulator) => T): T {
  const accumulator = createAccumulator(call);
  try {
    return work(accumulator);
  } finally {
    accumulator.free?.();
  }
}

/** The distinct frames, and which of them each row has. Equal frames are always next to each other. */
function distinctFrames({ starts, ends }: Ranges, arena: Arena): Ranges & { readonly ids: Int32Array } {
  const firstRows = allRows(starts.length, arena).filter(
    (row) => starts[row] !== starts[row - 1] || ends[row] !== ends[row - 1],
  );
  let id = -1;
  const ids = starts.map((_, row) => (row === firstRows[id + 1] ? ++id : id));
  return { starts: firstRows.map((row) => starts[row]), ends: firstRows.map((row) => ends[row]), ids };
}

/**
 * An aggregate over each row's frame. Level k holds the states of aligned runs of 2^k rows, and any frame is made of
 * at most two runs from each level. Runs from the right side are merged last, so that values stay in order.
 */
export function aggregateFrames(call: FunctionCall, { frames, args, arena }: WindowRows): Column {
  const { starts, ends, ids } = distinctFrames(frames, arena);
  const count = starts.length;
  return withAccumulator(call, (total) => {
    const rightRuns: [Int32Array, Column][] = [];
    let level = withAccumulator(call, (rows) => {
      rows.add({ ids: allRows(ids.length, arena), count: ids.length }, args, arena);
      return rows.state(ids.length, arena);
    });
    for (let open = allRows(count, arena).filter((frame) => starts[frame] < ends[frame]); open.length > 0; ) {
      const [left, right] = [starts, ends].map((edge) => open.filter((frame) => edge[frame] & 1));
      total.merge(
        { ids: left, count },
        takeColumn(
          level,
          left.map((frame) => starts[frame]),
          arena,
        ),
        arena,
      );
      rightRuns.unshift([
        right,
        takeColumn(
          level,
          right.map((frame) => ends[frame] - 1),
          arena,
        ),
      ]);
      for (const frame of open) {
        starts[frame] = (starts[frame] + 1) >> 1;
        ends[frame] >>= 1;
      }
      open = open.filter((frame) => starts[frame] < ends[frame]);
      level = withAccumulator(call, (pairs) => {
        const pairCount = (level.length + 1) >> 1;
        pairs.merge({ ids: allRows(level.length, arena).map((run) => run >> 1), count: pairCount }, level, arena);
        return pairs.state(pairCount, arena);
      });
    }
    for (const [owners, states] of rightRuns) total.merge({ ids: owners, count }, states, arena);
    return takeColumn(total.result(count, arena), ids, arena);
  });
}
