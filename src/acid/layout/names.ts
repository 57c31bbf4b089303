// The names of directories and files, and the bucket field of a row's identity.

/** What the name of a base, delta or delete delta says. */
export interface DirectoryName {
  readonly kind: 'base' | 'delta' | 'delete_delta';
  /** 0 for a base. */
  readonly minWriteId: number;
  readonly maxWriteId: number;
  readonly statementId?: number;
  /** The transaction of the compaction that wrote it: the `_v` suffix. */
  readonly compactionTxnId?: number;
}

export const VERSION_FILE = '_orc_acid_version';
export const METADATA_FILE = '_metadata_acid';
export const SIDE_FILE_SUFFIX = '_flush_length';

/** Bucket ids and statement ids each have twelve bits of the bucket field. */
export const MOST_BUCKETS = 4096;
export const MOST_STATEMENTS = 4096;

/** How Hive names a base that holds only original files. */
const BEFORE_ALL_WRITES = '-9223372036854775808';
const BASE = new RegExp(`^base_(?:(\\d{1,15})|${BEFORE_ALL_WRITES})(?:_v(\\d{1,15}))?$`);
const DELTA = /^(delta|delete_delta)_(\d{1,15})_(\d{1,15})(?:_(\d{1,4}))?(?:_v(\d{1,15}))?$/;
const BUCKET_CODEC_V1 = 1 << 29;

function padded(value: number, digits: number): string {
  return String(value).padStart(digits, '0');
}

function optionalNumber(digits: string | undefined): number | undefined {
  return digits === undefined ? undefined : Number(digits);
}

/** Undefined for any other name. */
export function parseDirectoryName(name: string): DirectoryName | undefined {
  const delta = DELTA.exec(name);
  if (delta && Number(delta[2]) <= Number(delta[3])) {
    return {
      kind: delta[1] as DirectoryName['kind'],
      minWriteId: Number(delta[2]),
      maxWriteId: Number(delta[3]),
      statementId: optionalNumber(delta[4]),
      compactionTxnId: optionalNumber(delta[5]),
    };
  }
  const base = BASE.exec(name);
  if (!base) return undefined;
  return { kind: 'base', minWriteId: 0, maxWriteId: Number(base[1] ?? 0), compactionTxnId: optionalNumber(base[2]) };
}

/** The name as Hive 4 writes it. */
export function formatDirectoryName(name: DirectoryName): string {
  const { kind, minWriteId, maxWriteId, statementId, compactionTxnId } = name;
  const suffix = compactionTxnId === undefined ? '' : `_v${padded(compactionTxnId, 7)}`;
  if (kind === 'base') return `base_${maxWriteId === 0 ? BEFORE_ALL_WRITES : padded(maxWriteId, 7)}${suffix}`;
  const statement = statementId === undefined ? '' : `_${padded(statementId, 4)}`;
  return `${kind}_${padded(minWriteId, 7)}_${padded(maxWriteId, 7)}${statement}${suffix}`;
}

/** Whether a directory of the layout holds delete events. */
export function isDeleteDelta(directory: string): boolean {
  return directory.startsWith('delete_delta_');
}

/** Whether a directory of the layout is a base. */
export function isBase(directory: string): boolean {
  return directory.startsWith('base_');
}

/** Readers pass over such files and directories. */
export function isHidden(name: string): boolean {
  return name.startsWith('_') || name.startsWith('.');
}

/** A hidden name for work that belongs to `directory`. The tag, which has no dot, keeps several apart. */
export function stagedName(directory: string, tag: string): string {
  return `_${tag}.${directory}`;
}

/** The directory that a staged name belongs to, which tells whose work it is. */
export function parseStagedName(name: string): DirectoryName | undefined {
  return name.startsWith('_') ? parseDirectoryName(name.slice(name.indexOf('.') + 1)) : undefined;
}

export function eventFileName(bucket: number): string {
  return `bucket_${padded(bucket, 5)}`;
}

/** The name of a file without event columns, such as `000003_0` or `000003_0_copy_1`. */
export function plainFileName(bucket: number, copy: number): string {
  return `${padded(bucket, 6)}_0${copy === 0 ? '' : `_copy_${copy}`}`;
}

/** The bucket that a file's name gives, in either form. */
export function bucketOfFile(path: string): number | undefined {
  const match = /(?:^|\/)(?:bucket_(\d{1,6})(?:_\d+)?|(\d{1,6})_\d[^/]*)$/.exec(path);
  return optionalNumber(match?.[1] ?? match?.[2]);
}

export function bucketField(bucket: number, statementId: number): number {
  return BUCKET_CODEC_V1 | (bucket << 16) | statementId;
}

/** Before Hive 3 the field was the bare bucket id. */
export function bucketOfField(field: number): number {
  return field >>> 29 === 0 ? field : (field >>> 16) & (MOST_BUCKETS - 1);
}

export function statementOfField(field: number): number {
  return field >>> 29 === 0 ? 0 : field & (MOST_STATEMENTS - 1);
}

/**
 * skep gives the new images of updated rows odd statement ids, and other rows even ones. The id is part of a row's
 * identity, so the difference survives compaction.
 */
export function holdsUpdates(statementId: number): boolean {
  return statementId % 2 === 1;
}
