import { Arena } from '../../batch/arena.ts';
import { Batch } from '../../batch/batch.ts';
import type { Column, StructColumn } from '../../batch/column.ts';
import { takeColumn } from '../../batch/take.ts';
import { isNested, type Schema } from '../../batch/types.ts';
import { Scratch, withScratch } from '../../kernels/scratch.ts';
import type { TypeNode } from '../types.ts';
import type { ByteStream } from './byte-stream.ts';
import { type ColumnReader, columnReader } from './column-reader.ts';
import { allValid } from './rows.ts';
import { keptRanges, type RowChoice, type RowSelector, rowsIn } from './selector.ts';
import { ColumnStreams, type RowRange, type Span } from './span.ts';
import type { Stripe } from './stripe.ts';

const NO_ROWS: RowChoice = { keep: new Int32Array() };

/** What is to be read, as the file's columns. */
export interface Wanted {
  readonly schema: Schema;
  readonly tree: TypeNode;
  readonly selection?: { readonly selector: RowSelector; readonly tree: TypeNode };
}

/** Decodes consecutive rows of a stripe. Give each of its `streams` its bytes first, and free its `scratch` last. */
export class SpanReader implements Span {
  readonly stripe: Stripe;
  readonly rows: RowRange;
  readonly streams: ByteStream[] = [];
  readonly scratch = new Scratch();
  readonly #wanted: Wanted;
  readonly #columns: ColumnStreams[] = [];
  /** By column id: what the latest probe decoded. */
  readonly #probed = new Map<number, { latest?: Column }>();
  readonly #readProbe: ColumnReader | undefined;
  readonly #readWanted: ColumnReader;

  constructor(stripe: Stripe, rows: RowRange, wanted: Wanted) {
    this.stripe = stripe;
    this.rows = rows;
    this.#wanted = wanted;
    this.#readProbe = wanted.selection && this.#probeReader(wanted.selection.tree);
    this.#readWanted = this.#wantedReader(wanted.tree);
  }

  get fitsIndex(): boolean {
    return this.#columns.every((column) => column.fitsIndex);
  }

  /** The next rows, of which the first has the position `firstRow` in the file. */
  read(numRows: number, firstRow: number): Batch {
    const { schema, selection } = this.#wanted;
    const arena = new Arena();
    let choice: RowChoice;
    if (selection && this.#readProbe) {
      const { children } = decode(this.#readProbe, numRows, undefined, arena);
      choice = selection.selector.select(new Batch(selection.selector.schema, children, { arena, numRows, firstRow }));
    }
    const { children, length } = decode(this.#readWanted, numRows, choice, arena);
    return new Batch(schema, children, { arena, numRows: length, firstRow: length === numRows ? firstRow : undefined });
  }

  skip(numRows: number): void {
    const arena = new Arena();
    if (this.#readProbe) decode(this.#readProbe, numRows, NO_ROWS, arena);
    decode(this.#readWanted, numRows, NO_ROWS, arena);
    arena.release();
  }

  #open(node: TypeNode, children: readonly ColumnReader[]): ColumnReader {
    const streams = new ColumnStreams(this, node.id);
    this.#columns.push(streams);
    return columnReader(node, streams, children);
  }

  #probeReader(node: TypeNode): ColumnReader {
    const children = node.children.map((child) => this.#probeReader(child));
    const read = this.#open(node, children);
    if (isNested(node.type)) return read;
    const probed: { latest?: Column } = {};
    this.#probed.set(node.id, probed);
    return (rows) => {
      probed.latest = read(rows);
      return probed.latest;
    };
  }

  #wantedReader(node: TypeNode): ColumnReader {
    const probed = this.#probed.get(node.id);
    if (!probed) {
      const children = node.children.map((child) => this.#wantedReader(child));
      return this.#open(node, children);
    }
    return ({ kept, arena }) => {
      const column = probed.latest as Column;
      return kept ? takeColumn(column, rowsIn(kept, arena), arena) : column;
    };
  }
}

function decode(read: ColumnReader, numRows: number, choice: RowChoice, arena: Arena): StructColumn {
  return withScratch((scratch) => {
    const kept = keptRanges(choice, numRows, scratch);
    return read(allValid(numRows, { kept, scratch, arena })) as StructColumn;
  });
}
