// Rows as a boxed table for people.

import stringWidth from 'string-width';
import { visible } from './terminal.ts';

/** One long value should not push every other row apart. */
const MOST_PADDED_WIDTH = 80;

export interface TableColumn {
  readonly title: string;
  readonly alignsRight?: boolean;
}

export function drawTable(columns: readonly TableColumn[], rows: readonly (readonly string[])[]): string {
  const cells = [columns.map((column) => column.title), ...rows].map((row) => row.map(visible));
  const widths = columns.map((_, index) =>
    cells.reduce((most, row) => Math.max(most, Math.min(stringWidth(row[index]), MOST_PADDED_WIDTH)), 0),
  );
  const rule = (left: string, middle: string, right: string): string =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const [header, ...body] = cells.map((row) => {
    const padded = row.map((cell, index) => {
      const padding = ' '.repeat(Math.max(0, widths[index] - stringWidth(cell)));
      return columns[index].alignsRight ? padding + cell : cell + padding;
    });
    return `│ ${padded.join(' │ ')} │`;
  });
  return [rule('┌', '┬', '┐'), header, rule('├', '┼', '┤'), ...body, rule('└', '┴', '┘'), ''].join('\n');
}
