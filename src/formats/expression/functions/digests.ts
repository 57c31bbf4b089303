// Checksums and hashes.

import { fixedColumn } from '../../batch/column.ts';
import { BIGINT, BINARY, INT, isText, STRING } from '../../batch/types.ts';
import { type BucketingVersion, bucketHashes } from '../../keys/bucket-hash.ts';
import { broadcast } from '../columns.ts';
import { type EagerFunction, type Family, takes, takesAny } from '../function.ts';
import { onScalars } from '../row-wise.ts';

const SHA2_BITS = [224, 256, 384, 512];

function digest(algorithm: string, bytes: Uint8Array): string {
  return process.getBuiltinModule('node:crypto').hash(algorithm, bytes);
}

function digestBy(help: string, algorithm: string): EagerFunction {
  return { help, signature: takes([BINARY], STRING), body: onScalars((bytes: Uint8Array) => digest(algorithm, bytes)) };
}

function bucketHash(help: string, version: BucketingVersion): EagerFunction {
  return {
    help,
    signature: (args) => takesAny(Math.max(args.length, 1), () => INT)(args),
    seesNulls: true,
    body: (args, { length, arena }) => {
      const columns = args.map((column) => broadcast(column, length, arena));
      return fixedColumn(INT, bucketHashes(columns, version, arena));
    },
  };
}

export const digests: Family = {
  md5: digestBy('md5(x) - the MD5 digest of text or binary, in hexadecimal', 'md5'),
  'sha1 sha': digestBy('sha1(x) - the SHA-1 digest of text or binary, in hexadecimal', 'sha1'),
  sha2: {
    help: 'sha2(x, bits) - the SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal',
    signature: takes([BINARY, INT], STRING),
    body: onScalars((bytes: Uint8Array, bits: number) =>
      SHA2_BITS.includes(bits || 256) ? digest(`sha${bits || 256}`, bytes) : null,
    ),
  },
  mask_hash: {
    help: 'mask_hash(text) - the SHA-256 digest in hexadecimal, or NULL for a value that is not text',
    signature: takesAny(1, () => STRING),
    body: (args, call) =>
      onScalars((bytes: Uint8Array) => (isText(args[0].type) ? digest('sha256', bytes) : null))(args, call),
  },
  crc32: {
    help: 'crc32(x) - the CRC-32 of text or binary',
    signature: takes([BINARY], BIGINT),
    body: onScalars((bytes: Uint8Array) => BigInt(process.getBuiltinModule('node:zlib').crc32(bytes))),
  },
  hash: bucketHash('hash(a, b, ...) - the bucket hash of version 1', 1),
  murmur_hash: bucketHash('murmur_hash(a, b, ...) - the bucket hash of version 2', 2),
};
