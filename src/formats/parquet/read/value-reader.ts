import type { Arena } from '../../batch/arena.ts';
import type { Column } from '../../batch/column.ts';
import type { DataType } from '../../batch/types.ts';
import { corrupt } from '../../errors.ts';
import { heap } from '../../kernels/heap.ts';
import { HYBRID_STATE_BYTES, parquetReadKernels } from '../../kernels/parquet-read.ts';
import type { Scratch } from '../../kernels/scratch.ts';
import type { Extent } from '../extent.ts';
import { type Encoding, isDictionaryCoded } from '../metadata.ts';
import type { Leaf } from './schema.ts';
import type { Slots, Workspace } from './workspace.ts';

/** Decodes the values of one column chunk that are not null. Those of a batch gather in the workspace. */
export abstract class ValueReader {
  protected readonly leaf: Leaf;
  protected readonly type: DataType;
  protected readonly workspace: Workspace;
  /** Lasts as long as the chunk. */
  protected readonly scratch: Scratch;
  protected readonly hybrid: number;
  #isCoded = false;

  constructor(leaf: Leaf, workspace: Workspace, scratch: Scratch) {
    this.leaf = leaf;
    this.type = leaf.decoded ?? leaf.type;
    this.workspace = workspace;
    this.scratch = scratch;
    this.hybrid = scratch.allocate(HYBRID_STATE_BYTES);
  }

  /** What is allocated in `pageScratch` lasts as long as the page. */
  startPage(encoding: Encoding, values: Extent, mostValues: number, pageScratch: Scratch): void {
    this.#isCoded = isDictionaryCoded(encoding);
    if (!this.#isCoded) {
      this.startValues(encoding, values, mostValues, pageScratch);
      return;
    }
    const width = values.at < values.end ? heap.u8[values.at] : 0;
    if (width > 32) throw corrupt(`dictionary codes are ${width} bits wide`);
    parquetReadKernels().startHybrid(this.hybrid, values.at + 1, values.end, width);
  }

  /** Adds the page's next values to those gathered. */
  gather(count: number): void {
    if (count === 0) return;
    if (!this.#isCoded) this.gatherValues(count);
    else if (!this.gatherCodes(count)) throw corrupt('dictionary codes are damaged or lie outside the dictionary');
  }

  abstract loadDictionary(entries: Extent, count: number, pageScratch: Scratch): void;
  /** Forgets the values gathered. */
  abstract clear(): void;
  /** The values gathered, in the slots that are not null. */
  abstract toColumn(slots: Slots, arena: Arena): Column;

  protected abstract startValues(encoding: Encoding, values: Extent, mostValues: number, pageScratch: Scratch): void;
  protected abstract gatherValues(count: number): void;
  /** False for damage. */
  protected abstract gatherCodes(count: number): boolean;
}
