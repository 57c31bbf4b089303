import unbzip2 from 'unbzip2-stream';
import { asBuffer } from '../batch/column.ts';
import { encodeBzip2 } from './bzip2-encode.ts';
import { type BlockCodec, checkInflatedSize } from './codec.ts';

export const bzip2Codec: BlockCodec = {
  compress: encodeBzip2,
  decompress(input, mostBytes) {
    // The library's stream emits synchronously, and with no listener its error event throws.
    const stream = unbzip2();
    const chunks: Buffer[] = [];
    let byteLength = 0;
    stream.on('data', (chunk: Buffer) => {
      byteLength += chunk.length;
      checkInflatedSize(byteLength, mostBytes);
      chunks.push(chunk);
    });
    stream.end(asBuffer(input));
    return Buffer.concat(chunks);
  },
};
