import { Batch } from '../../../src/formats/batch/batch.ts';
import { scalarAt } from '../../../src/formats/batch/scalar.ts';
import { STRING } from '../../../src/formats/batch/types.ts';
import { cast } from '../../../src/formats/expression/build.ts';
import { evaluate } from '../../../src/formats/expression/evaluate.ts';
import { isInterval } from '../../../src/formats/expression/interval.ts';
import { columnToValues } from '../../../src/formats/rows/to-rows.ts';
import { printValues } from '../../../src/formats/values/print.ts';
import { parseExpression } from '../../../src/sql/bind/parse-expression.ts';
import { checkBatch } from '../../../src/testing/index.ts';

const ONE_ROW = new Batch({ fields: [] }, [], { numRows: 1 });

/** An expression's column, checked against its type and the rules of its layout. */
export function checkedColumn(expression, batch) {
  const column = evaluate(expression, batch);
  checkBatch(new Batch({ fields: [{ name: 'result', type: expression.type }] }, [column], { numRows: batch.numRows }));
  return column;
}

/** Each row's value as Hive prints it. */
export function printedValues(expression, batch) {
  const column = checkedColumn(isInterval(expression.type) ? cast(expression, STRING) : expression, batch);
  return columnToValues({ ...printValues(column, batch.arena), type: STRING }).map((text) => text ?? 'NULL');
}

/** The printed values of HiveQL text, joined by '|'. */
export async function run(text, batch = ONE_ROW) {
  return printedValues(await parseExpression(text, batch.schema), batch).join('|');
}

export function scalarsOf(expression, batch) {
  const column = checkedColumn(expression, batch);
  return Array.from({ length: column.length }, (_, row) => scalarAt(column, row));
}
