// skep's schema as Parquet's, with lists and maps in their standard three levels.

import { formatType } from '../../batch/type-text.ts';
import type { DataType, Schema } from '../../batch/types.ts';
import { SkepError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import type { SchemaElement } from '../metadata.ts';
import type { TimestampStorage } from '../options.ts';
import { type LeafType, leafTypeOf } from './leaf-type.ts';
import type { Settings } from './settings.ts';

export interface Leaf extends LeafType {
  readonly path: readonly string[];
  readonly hasBloomFilter: boolean;
}

export interface Layout {
  readonly elements: SchemaElement[];
  readonly leaves: Leaf[];
}

/** Says how to store the timestamps of the leaf with this number. */
export type TimestampChooser = (leafIndex: number) => TimestampStorage;

function isAtOrInside(path: readonly string[], name: string): boolean {
  return `${path.join('.')}.`.toLowerCase().startsWith(`${name.toLowerCase()}.`);
}

class LayoutBuilder implements Layout {
  readonly elements: SchemaElement[] = [];
  readonly leaves: Leaf[] = [];
  readonly #settings: Settings;
  readonly #timestamps: TimestampChooser;

  constructor(settings: Settings, timestamps: TimestampChooser) {
    this.#settings = settings;
    this.#timestamps = timestamps;
  }

  add(type: DataType, path: readonly string[], repetition: SchemaElement['repetition'] = 'OPTIONAL'): void {
    const element = { name: path[path.length - 1], repetition };
    if (type.kind === 'union' || (type.kind === 'struct' && type.fields.length === 0)) {
      throw new SkepError('UNSUPPORTED', `Parquet cannot store '${path.join('.')}', which is a ${formatType(type)}`);
    }
    if (type.kind === 'struct') {
      this.elements.push({ ...element, numChildren: type.fields.length });
      for (const field of type.fields) this.add(field.type, [...path, field.name]);
    } else if (type.kind === 'array') {
      this.elements.push({ ...element, numChildren: 1, convertedType: 'LIST', logicalType: { list: {} } });
      this.elements.push({ name: 'list', repetition: 'REPEATED', numChildren: 1 });
      this.add(type.element, [...path, 'list', 'element']);
    } else if (type.kind === 'map') {
      this.elements.push({ ...element, numChildren: 1, convertedType: 'MAP', logicalType: { map: {} } });
      this.elements.push({ name: 'key_value', repetition: 'REPEATED', numChildren: 2 });
      this.add(type.key, [...path, 'key_value', 'key'], 'REQUIRED');
      this.add(type.value, [...path, 'key_value', 'value']);
    } else {
      this.#addLeaf(type, path, element);
    }
  }

  #addLeaf(type: DataType, path: readonly string[], element: SchemaElement): void {
    const { isInTable, bloomFilterColumns: wanted } = this.#settings;
    const leaf = leafTypeOf(type, isInTable, () => this.#timestamps(this.leaves.length));
    const isWanted = wanted === 'all' || wanted.some((name) => isAtOrInside(path, name));
    this.elements.push({ ...element, ...leaf.annotation, type: leaf.physical });
    this.leaves.push({ ...leaf, path, hasBloomFilter: isWanted && leaf.physical !== 'BOOLEAN' });
  }
}

export function layoutOf({ fields }: Schema, settings: Settings, timestamps: TimestampChooser): Layout {
  if (fields.length === 0) throw new SkepError('UNSUPPORTED', 'Parquet cannot store rows that have no columns');
  const layout = new LayoutBuilder(settings, timestamps);
  layout.elements.push({ name: 'schema', numChildren: fields.length });
  for (const { name, type } of fields) layout.add(type, [name]);
  checkLimit('columns', layout.elements.length - 1);

  // A table's properties outlive the columns that they name.
  const named = settings.isInTable || settings.bloomFilterColumns === 'all' ? [] : settings.bloomFilterColumns;
  const missing = named.find((name) => !layout.leaves.some((leaf) => isAtOrInside(leaf.path, name)));
  if (missing !== undefined)
    throw new SkepError('INVALID_ARGUMENT', `there is no column '${missing}' for a bloom filter`);
  return { elements: layout.elements, leaves: layout.leaves };
}
