import type { Batch } from '../../batch/batch.ts';
import { ChunkedWriter } from '../../files/chunked-writer.ts';
import type { FormatWriteOptions, FormatWriter } from '../../files/format.ts';
import type { OutputFile } from '../../storage/storage.ts';
import { type FileMetadata, KEYS } from '../metadata.ts';
import type { ParquetOptions } from '../options.ts';
import { FileLayout } from './file-layout.ts';
import { type EncodedRowGroup, rowGroupJob } from './row-group.ts';
import { type Layout, layoutOf } from './schema.ts';
import { settingsOf } from './settings.ts';
import { chooseTimestamps } from './timestamps.ts';

const USUAL_ROW_GROUP_BYTES = 48 << 20;
/** A wide schema gets larger row groups, so that each chunk is still worth its metadata. */
const LEAST_CHUNK_BYTES = 128 << 10;
const MOST_ROW_GROUP_BYTES = 128 << 20;

const TIME_MARKS: readonly [string, string][] = [
  [KEYS.timeZone, 'UTC'],
  [KEYS.prolepticDates, 'true'],
  // Spark's only mark of the proleptic calendar. Without it, Spark 3 refuses old dates and times.
  [KEYS.sparkVersion, '3.1.0'],
];

function keyValuesOf(
  { leaves }: Layout,
  isInTable: boolean,
  metadata: FormatWriteOptions['metadata'],
): FileMetadata['keyValues'] {
  const int96 = [...leaves.entries()].filter(([, leaf]) => leaf.physical === 'INT96');
  const instants = int96.filter(([, leaf]) => leaf.working.kind === 'instant').map(([index]) => index);
  // What the caller copied from another file must not say how to read this one's times.
  const isOurs = (key: string): boolean =>
    Object.values<string>(KEYS).includes(key) || key.startsWith('org.apache.spark.');
  const entries = Object.entries(metadata ?? {}).filter(([key]) => !isOurs(key));
  if (isInTable || int96.length > 0) entries.push(...TIME_MARKS);
  if (instants.length > 0) entries.push([KEYS.int96Instants, instants.join()]);
  return entries.length > 0 ? entries.map(([key, value]) => ({ key, value: Buffer.from(value) })) : undefined;
}

export function createParquetWriter(output: OutputFile, options: ParquetOptions & FormatWriteOptions): FormatWriter {
  const settings = settingsOf(options);
  const { timestampUnit } = settings;
  const layoutFor = (batches: readonly Batch[]): Layout =>
    layoutOf(options.schema, settings, timestampUnit ? () => timestampUnit : chooseTimestamps(batches));
  const emptyLayout = layoutFor([]);
  let layout: Layout | undefined;
  const wideBytes = Math.min(emptyLayout.leaves.length * LEAST_CHUNK_BYTES, MOST_ROW_GROUP_BYTES);
  const file = new FileLayout(output);

  return new ChunkedWriter<EncodedRowGroup>({
    borrowsOutput: output.takesSharedMemory,
    chunkBytes: settings.rowGroupBytes ?? Math.max(USUAL_ROW_GROUP_BYTES, wideBytes),
    chunkRows: settings.rowGroupRows,
    threads: options.threads,
    encode(batches, bytes) {
      layout ??= layoutFor(batches);
      return rowGroupJob({ settings, leaves: layout.leaves, batches }, bytes);
    },
    append: (rowGroup) => file.append(rowGroup),
    finish() {
      layout ??= emptyLayout;
      return file.finish(layout, keyValuesOf(layout, settings.isInTable, options.metadata));
    },
  });
}
