import { appendChunk, CHUNK_BYTES, CHUNK_ROWS, type EncodedChunk } from '../binary/chunk.ts';
import { type ChunkEncoding, ChunkedWriter } from '../files/chunked-writer.ts';
import type { FormatWriter } from '../files/format.ts';
import type { OutputFile } from '../storage/storage.ts';
import { type Header, headerBytes } from './header.ts';

/** A SequenceFile or an RCFile is its header and then encoded chunks, with nothing after the last. */
export async function startFile(
  output: OutputFile,
  header: Header,
  encoding: Pick<ChunkEncoding<EncodedChunk>, 'threads' | 'encode'>,
): Promise<FormatWriter> {
  await output.write([headerBytes(header)]);
  return new ChunkedWriter<EncodedChunk>({
    ...encoding,
    chunkBytes: CHUNK_BYTES,
    chunkRows: CHUNK_ROWS,
    expandsDictionaries: true,
    append: (chunk) => appendChunk(output, chunk),
    async finish() {},
  });
}
