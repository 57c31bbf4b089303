// The columns of a full-ACID table's files, and the columns that a scan adds to a table's own.

import { BIGINT, type Field, INT, type Schema, STRING } from '../../formats/batch/types.ts';
import { corrupt } from '../../formats/errors.ts';
import { type TableLayout, tableSchema } from './table.ts';

export const INSERT_OPERATION = 0;
export const DELETE_OPERATION = 2;

/** Both "Transaction" fields hold write ids. The table's columns follow, in the struct `row`. */
const EVENT_FIELDS: readonly Field[] = [
  { name: 'operation', type: INT },
  { name: 'originalTransaction', type: BIGINT },
  { name: 'bucket', type: INT },
  { name: 'rowId', type: BIGINT },
  { name: 'currentTransaction', type: BIGINT },
];

export function eventSchema({ fields }: Schema): Schema {
  return { fields: [...EVENT_FIELDS, { name: 'row', type: { kind: 'struct', fields } }] };
}

/** An event file's columns, as that file spells them. */
export interface EventFields {
  readonly operation: Field;
  readonly key: readonly Field[];
  readonly currentWriteId: Field;
  readonly rowName: string;
  readonly rowSchema: Schema;
}

/** Undefined if the file has no event columns. Only the schema tells, since some writers mark plain files as ACID. */
export function eventFieldsOf({ fields }: Schema): EventFields | undefined {
  const row = fields[EVENT_FIELDS.length];
  if (fields.length !== EVENT_FIELDS.length + 1 || row.name.toLowerCase() !== 'row' || row.type.kind !== 'struct') {
    return undefined;
  }
  const matches = ({ name, type }: Field, index: number): boolean =>
    fields[index].name.toLowerCase() === name.toLowerCase() && fields[index].type.kind === type.kind;
  if (!EVENT_FIELDS.every(matches)) return undefined;
  const rowSchema = { fields: row.type.fields };
  return { operation: fields[0], key: fields.slice(1, 4), currentWriteId: fields[4], rowName: row.name, rowSchema };
}

export function requireEventFields(schema: Schema): EventFields {
  const events = eventFieldsOf(schema);
  if (!events) throw corrupt('it lacks the event columns of a transactional table');
  return events;
}

export const ROW_ID_FIELDS: readonly Field[] = [
  { name: 'writeid', type: BIGINT },
  { name: 'bucketid', type: INT },
  { name: 'rowid', type: BIGINT },
];
export const ROW_ID: Field = { name: 'ROW__ID', type: { kind: 'struct', fields: ROW_ID_FIELDS } };
export const FILE_NAME: Field = { name: 'INPUT__FILE__NAME', type: STRING };
export const BYTE_OFFSET: Field = { name: 'BLOCK__OFFSET__INSIDE__FILE', type: BIGINT };
/** For this layer's own scans: an identity means nothing without its partition. */
export const PARTITION_NAME: Field = { name: 'PARTITION__NAME', type: STRING };

/** The columns that a scan gives only when they are asked for by name. */
export function virtualColumns({ kind, format }: TableLayout): Schema {
  if (kind === 'full-acid') return { fields: [FILE_NAME, ROW_ID] };
  return { fields: format.format.name === 'textFormat' ? [FILE_NAME, BYTE_OFFSET] : [FILE_NAME] };
}

/** Everything that a scan's `columns` and `where` may name. */
export function scanSchema(layout: TableLayout): Schema {
  return { fields: [...tableSchema(layout).fields, ...virtualColumns(layout).fields] };
}
