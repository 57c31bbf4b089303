import { asBuffer } from '../../batch/column.ts';
import { corrupt, SkepError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import type { InputFile } from '../../storage/storage.ts';
import { decodeCompact } from '../../thrift/compact.ts';
import { type ColumnChunk, type ColumnMetadata, FileMetadata, MAGIC, type RowGroup } from '../metadata.ts';
import { type Leaf, leavesOf, readSchema, type StructNode } from './schema.ts';
import { Writer } from './writers.ts';

/** The footer's length and the magic. */
const TAIL_BYTES = 8;
/** Most footers fit, and then take one request. */
const FIRST_READ_BYTES = 64 << 10;
const ENCRYPTED_MAGIC = 'PARE';

/** A file whose footer has been read and checked. */
export interface ParquetFile {
  readonly input: InputFile;
  readonly footer: FileMetadata;
  readonly footerOffset: number;
  readonly writer: Writer;
  readonly root: StructNode;
  readonly leaves: readonly Leaf[];
}

async function readFooterBytes(input: InputFile): Promise<Uint8Array> {
  if (input.size < MAGIC.length + TAIL_BYTES) throw corrupt(`${input.size} bytes are too few for a Parquet file`);
  const tailOffset = Math.max(0, input.size - FIRST_READ_BYTES);
  const tail = asBuffer(await input.read(tailOffset, input.size - tailOffset));
  const magic = tail.toString('latin1', tail.length - MAGIC.length);
  if (magic === ENCRYPTED_MAGIC) throw new SkepError('UNSUPPORTED', 'encrypted Parquet files cannot be read');
  if (magic !== MAGIC) throw corrupt(`it does not end in ${MAGIC}, so it is cut short or is not Parquet`);

  const byteLength = tail.readUInt32LE(tail.length - TAIL_BYTES);
  const offset = input.size - TAIL_BYTES - byteLength;
  if (offset < MAGIC.length) throw corrupt(`a footer of ${byteLength} bytes does not fit in the file`);
  checkLimit('footerBytes', byteLength);
  if (offset >= tailOffset) return tail.subarray(offset - tailOffset, -TAIL_BYTES);
  return Buffer.concat([await input.read(offset, tailOffset - offset), tail.subarray(0, -TAIL_BYTES)]);
}

function checkRowGroup({ columns, numRows }: RowGroup, leaves: readonly Leaf[]): void {
  if (numRows < 0) throw corrupt(`a row group has ${numRows} rows`);
  if (columns.length !== leaves.length) {
    throw corrupt(`a row group has ${columns.length} columns, but the schema has ${leaves.length}`);
  }
  for (const { index, path, physical, listRepetition } of leaves) {
    const { numValues = numRows, type = physical } = columns[index].metadata ?? {};
    if (type !== physical)
      throw corrupt(`the column '${path}' is ${physical} in the schema and ${type} in a row group`);
    if (listRepetition === 0 ? numValues !== numRows : numValues < numRows) {
      throw corrupt(`the column '${path}' has ${numValues} values in a row group of ${numRows} rows`);
    }
  }
}

/** `timeZone` stands in for the zone of INT96 timestamps where the file names none. */
export async function readFooter(input: InputFile, timeZone: string | undefined): Promise<ParquetFile> {
  const bytes = await readFooterBytes(input);
  const footer = decodeCompact(FileMetadata, bytes);
  const writer = new Writer(footer, timeZone);
  const root = readSchema(footer.schema, writer);
  const leaves = leavesOf(root);
  for (const group of footer.rowGroups) checkRowGroup(group, leaves);
  return { input, footer, footerOffset: input.size - TAIL_BYTES - bytes.length, writer, root, leaves };
}

/** The metadata of a chunk that is about to be read. */
export function readableChunk({ metadata, encryption, filePath }: ColumnChunk, leaf: Leaf): ColumnMetadata {
  const refusal = (encryption && 'it is encrypted') ?? (filePath ? `it lies in '${filePath}'` : leaf.refusal);
  if (refusal) throw new SkepError('UNSUPPORTED', `the column '${leaf.path}' cannot be read: ${refusal}`);
  if (!metadata) throw corrupt(`a chunk of the column '${leaf.path}' has no metadata`);
  return metadata;
}

/** Where a chunk's first page lies. Writers give either offset as 0, or put the dictionary at the data's offset. */
export function chunkOffset({ dataPageOffset, dictionaryPageOffset = 0 }: ColumnMetadata): number {
  const isDictionaryFirst = dictionaryPageOffset > 0 && (dictionaryPageOffset < dataPageOffset || dataPageOffset === 0);
  return isDictionaryFirst ? dictionaryPageOffset : dataPageOffset;
}
