// One form, which survives JSON, for rows as skep stores them and as PyArrow does.

import { python } from '../../support/peers.ts';

export function canonical(scalar) {
  if (scalar instanceof Uint8Array) return Buffer.from(scalar).toString('hex');
  if (Array.isArray(scalar)) return scalar.map(canonical);
  if (typeof scalar !== 'number' && typeof scalar !== 'bigint') return scalar;
  if (typeof scalar === 'bigint' || (Number.isInteger(scalar) && !Object.is(scalar, -0))) return String(BigInt(scalar));
  return Number.isNaN(scalar) ? 'nan' : Buffer.from(Float64Array.of(scalar).buffer).toString('hex');
}

const PRELUDE = `
import decimal, duckdb, json, math, struct, sys, pyarrow as pa, pyarrow.compute as pc, pyarrow.parquet as pq
decimal.getcontext().prec = 80
DIGITS = {'s': 0, 'ms': 3, 'us': 6, 'ns': 9}

def canonical(scalar):
    t, types = scalar.type, pa.types
    if not scalar.is_valid: return None
    if types.is_struct(t): return [canonical(scalar[i]) for i in range(t.num_fields)]
    if types.is_nested(t): return [canonical(item) for item in scalar.values]
    if types.is_timestamp(t): return str(scalar.value * 10 ** (9 - DIGITS[t.unit]))
    if types.is_date(t): return str(scalar.value)
    if types.is_time(t):
        seconds, fraction = divmod(scalar.value, 10 ** DIGITS[t.unit])
        return f'{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{fraction:0{DIGITS[t.unit]}}'.encode().hex()
    value = scalar.as_py()
    if isinstance(value, bool): return value
    if isinstance(value, decimal.Decimal): return str(int(value.scaleb(t.scale)))
    if isinstance(value, float):
        if math.isnan(value): return 'nan'
        if not value.is_integer() or str(value) == '-0.0': return struct.pack('<d', value).hex()
    if isinstance(value, (int, float)): return str(int(value))
    return (value if isinstance(value, bytes) else str(value).encode()).hex()

def rows(table): return [list(row) for row in zip(*[[canonical(scalar) for scalar in column] for column in table.columns])]
def answer(value): print(json.dumps(value))
`;

/** Runs Python that calls `answer` once, and may turn a table into canonical `rows`. */
export const askPython = async (source, ...args) => JSON.parse(await python(PRELUDE + source, ...args));
