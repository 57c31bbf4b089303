// Writing a file that is compressed as a whole. Most codecs' streams may be joined end to end, so any thread can
// compress a piece. Some readers stop at the end of a deflate stream, so there one stream runs through the file.

import { finished } from 'node:stream/promises';
import { createDeflate, type Deflate } from 'node:zlib';
import type { Arena } from '../batch/arena.ts';
import { SkepError } from '../errors.ts';
import type { OutputFile } from '../storage/storage.ts';
import { type HadoopCodec, hadoopCodecNamed, hadoopCodecOfPath, loadHadoopCodec } from './hadoop.ts';

/** The codec that `compression` or the file's extension names. */
export function codecToWrite(path: string, compression: string | undefined): HadoopCodec | undefined {
  const implied = hadoopCodecOfPath(path);
  const chosen = compression === undefined ? implied : hadoopCodecNamed(compression);
  if (implied && chosen !== implied) {
    throw new SkepError('INVALID_ARGUMENT', `a ${implied.extension} file must be compressed with ${implied.name}`);
  }
  return chosen;
}

/** Readies bytes for a CompressedOutput, on any thread. */
export async function compressPiece(
  bytes: Uint8Array,
  codec: HadoopCodec | undefined,
  arena: Arena,
): Promise<Uint8Array> {
  if (!codec || codec.name === 'deflate') return bytes;
  return arena.copy((await loadHadoopCodec(codec)).compress(bytes));
}

/** Takes what `compressPiece` made, in order. */
export class CompressedOutput {
  readonly #output: OutputFile;
  readonly #deflate: Deflate | undefined;
  readonly #deflated: Uint8Array[] = [];

  constructor(output: OutputFile, codec: HadoopCodec | undefined) {
    this.#output = output;
    if (codec?.name === 'deflate') this.#deflate = createDeflate().on('data', (bytes) => this.#deflated.push(bytes));
  }

  async write(pieces: readonly Uint8Array[]): Promise<void> {
    const deflate = this.#deflate;
    if (!deflate) return this.#output.write(pieces);
    for (const piece of pieces) await new Promise((resolve) => deflate.write(piece, resolve));
    await this.#output.write(this.#deflated.splice(0));
  }

  /** The caller then closes the file. */
  async finish(): Promise<void> {
    if (!this.#deflate) return;
    await finished(this.#deflate.end());
    await this.#output.write(this.#deflated.splice(0));
  }
}
