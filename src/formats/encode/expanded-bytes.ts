import { type Column, columnBytes } from '../batch/column.ts';

/** About what a column takes if its dictionaries are given up. */
export function expandedBytes(column: Column): number {
  switch (column.layout) {
    case 'dictionary':
      return column.length * (4 + column.dictionary.data.length / (column.dictionary.length || 1));
    case 'list':
      return column.offsets.byteLength + expandedBytes(column.items);
    case 'struct':
    case 'union':
      return column.children.reduce((sum, child) => sum + expandedBytes(child), 0);
    default:
      return columnBytes(column);
  }
}
