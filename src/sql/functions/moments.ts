// Variance, covariance and their relatives, by Welford's updates, which stay accurate far from zero.

import type { Arena } from '../../formats/batch/arena.ts';
import { isValid } from '../../formats/batch/bitmap.ts';
import type { Column, FixedColumn } from '../../formats/batch/column.ts';
import { columnFromScalars } from '../../formats/batch/scalar.ts';
import { DOUBLE } from '../../formats/batch/types.ts';
import { Cells, type Grouped } from './accumulator.ts';

/** `xx`, `yy` and `xy` are sums of products of distances from the means. */
export interface Moments {
  readonly count: number;
  readonly meanY: number;
  readonly meanX: number;
  readonly yy: number;
  readonly xx: number;
  readonly xy: number;
}

/** The arguments are y and then x. A lone one is both. */
export class MomentAccumulator extends Cells {
  readonly #statistic: (moments: Moments) => number | null;

  constructor(statistic: (moments: Moments) => number | null) {
    super(6);
    this.#statistic = statistic;
  }

  add({ ids, count }: Grouped, args: readonly Column[]): void {
    const cells = this.cells(count);
    const [y, x = y] = args as FixedColumn<Float64Array>[];
    for (let row = 0; row < ids.length; row++) {
      if (isValid(y.validity, row) && isValid(x.validity, row))
        this.#shift(cells, ids[row] * this.width, 1, y.values[row], x.values[row]);
    }
  }

  result(groupCount: number, arena: Arena): Column {
    const cells = this.cells(groupCount);
    const results = Array.from({ length: groupCount }, (_, group) => {
      const [count, meanY, meanX, yy, xx, xy] = cells.subarray(group * this.width, (group + 1) * this.width);
      return count === 0 ? null : this.#statistic({ count, meanY, meanX, yy, xx, xy });
    });
    return columnFromScalars(DOUBLE, results, arena);
  }

  protected override combine(cells: Float64Array, at: number, parts: readonly Float64Array[], row: number): void {
    if (parts[0][row] === 0) return;
    this.#shift(cells, at, parts[0][row], parts[1][row], parts[2][row]);
    for (let part = 3; part < this.width; part++) cells[at + part] += parts[part][row];
  }

  /** Takes in `count` points that all lie at (x, y). */
  #shift(cells: Float64Array, at: number, count: number, y: number, x: number): void {
    const total = cells[at] + count;
    const weight = (cells[at] * count) / total;
    const dy = y - cells[at + 1];
    const dx = x - cells[at + 2];
    cells[at] = total;
    cells[at + 1] += (dy * count) / total;
    cells[at + 2] += (dx * count) / total;
    cells[at + 3] += weight * dy * dy;
    cells[at + 4] += weight * dx * dx;
    cells[at + 5] += weight * dx * dy;
  }
}
