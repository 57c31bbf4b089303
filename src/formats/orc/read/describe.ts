import { Arena } from '../../batch/arena.ts';
import { asBuffer } from '../../batch/column.ts';
import { columnFromScalars, type Scalar } from '../../batch/scalar.ts';
import { formatType } from '../../batch/type-text.ts';
import type { DataType } from '../../batch/types.ts';
import type { ColumnDescription, FileDescription } from '../../files/format.ts';
import type { InputFile } from '../../storage/storage.ts';
import { formatValues } from '../../values/format.ts';
import { COMPRESSIONS, EncodingKind, StreamKind, WriterId } from '../constants.ts';
import type { StripeFooter } from '../metadata.ts';
import type { ColumnStatistics } from '../statistics.ts';
import type { TypeNode } from '../types.ts';
import { statedBounds } from './bounds.ts';
import { fieldsOf } from './projection.ts';
import type { OrcReader } from './reader.ts';
import { readStripeFooter } from './stripe.ts';
import { type FileLayout, versionOf } from './tail.ts';

const WRITER_NAMES: Partial<Record<number, string>> = {
  [WriterId.JAVA]: 'ORC Java',
  [WriterId.CPP]: 'ORC C++',
  [WriterId.PRESTO]: 'Presto',
  [WriterId.GO]: 'Scritchley Go',
  [WriterId.TRINO]: 'Trino',
  [WriterId.CUDF]: 'cuDF',
  [WriterId.SKEP]: 'skep',
};
const ENCODINGS = Object.keys(EncodingKind);
const INNER_NAMES: Partial<Record<DataType['kind'], string[]>> = { array: ['_elem'], map: ['_key', '_value'] };

type Facts = Record<string, string | number | boolean>;

interface NamedNode extends TypeNode {
  readonly name: string;
}

interface Usage {
  bytes: number;
  readonly encodings: Set<string>;
}

function namedNodes(parent: TypeNode, prefix = ''): NamedNode[] {
  return parent.children.flatMap((child, at) => {
    const name = prefix + (fieldsOf(parent).at(at)?.name ?? INNER_NAMES[parent.type.kind]?.[at] ?? at);
    return [{ ...child, name }, ...namedNodes(child, `${name}.`)];
  });
}

function known(facts: Partial<Facts>): Facts {
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)) as Facts;
}

function textOf(type: DataType, value: Scalar | undefined): string | undefined {
  if (value === undefined) return undefined;
  const arena = new Arena();
  const text = asBuffer(formatValues(columnFromScalars(type, [value], arena), arena).data).toString();
  arena.release();
  return text;
}

function describeStatistics(type: DataType, statistics: ColumnStatistics, layout: FileLayout): Facts {
  const { numberOfValues, hasNull, integer, double, decimal, string, binary, bucket } = statistics;
  const { min, max } = numberOfValues === 0 ? {} : statedBounds(type, statistics, layout);
  return known({
    count: numberOfValues,
    hasNull,
    min: textOf(type, min),
    max: textOf(type, max),
    sum: (integer ?? double ?? decimal)?.sum?.toString(),
    totalLength: (string ?? binary)?.sum?.toString(),
    trues: bucket?.count.at(0),
  });
}

/** By column id. */
function usageIn(footers: readonly StripeFooter[]): Map<number, Usage> {
  const usage = new Map<number, Usage>();
  for (const { columns, streams } of footers) {
    for (const [id, { kind }] of columns.entries()) {
      usage.set(id, usage.get(id) ?? { bytes: 0, encodings: new Set() });
      usage.get(id)?.encodings.add(ENCODINGS[kind] ?? String(kind));
    }
    for (const { column, kind, length } of streams) {
      const used = usage.get(column);
      if (!used) continue;
      used.bytes += length;
      if (kind === StreamKind.BLOOM_FILTER || kind === StreamKind.BLOOM_FILTER_UTF8) used.encodings.add('BLOOM_FILTER');
    }
  }
  return usage;
}

function describeColumns(
  layout: FileLayout,
  footers: readonly StripeFooter[],
  statistics: readonly ColumnStatistics[] = [],
): ColumnDescription[] {
  const usage = usageIn(footers);
  return namedNodes(layout.root).map(({ id, name, type }) => ({
    name,
    type: formatType(type),
    bytes: usage.get(id)?.bytes ?? 0,
    encodings: [...(usage.get(id)?.encodings ?? [])],
    statistics: describeStatistics(type, statistics.at(id) ?? {}, layout),
  }));
}

export async function describeOrc(file: InputFile, reader: OrcReader): Promise<FileDescription> {
  const { footer, layout, postscript } = reader;
  const statistics = await reader.stripeStatistics();
  const footers: StripeFooter[] = [];
  for (const stripe of footer.stripes) footers.push(await readStripeFooter(file, layout, stripe));
  const zones = new Set(footers.flatMap((stripe) => stripe.writerTimezone ?? []));
  return {
    details: known({
      version: versionOf(postscript),
      writer: WRITER_NAMES[layout.writer] ?? `number ${layout.writer}`,
      writerVersion: layout.writerVersion,
      softwareVersion: layout.softwareVersion,
      compression: COMPRESSIONS[layout.compression].name,
      compressionBlockBytes: layout.blockBytes,
      rowIndexStride: layout.rowIndexStride,
      calendar: layout.hybridCalendar ? 'hybrid' : 'proleptic',
      timeZone: [...zones].join(', ') || undefined,
      encryptedColumns: layout.encryptedIds.length || undefined,
    }),
    columns: describeColumns(layout, footers, footer.statistics),
    sections: footer.stripes.map((stripe, at) => ({
      offset: stripe.offset,
      bytes: stripe.indexLength + stripe.dataLength + stripe.footerLength,
      numRows: stripe.numberOfRows,
      columns: describeColumns(layout, [footers[at]], statistics.at(at)),
    })),
  };
}
