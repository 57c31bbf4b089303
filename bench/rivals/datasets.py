"""Writes a data set in each format that is timed, with other programs than skep: datasets.py DIR NAME ROWS."""
import sys, duckdb, pyarrow.ipc, pyarrow.orc, pyarrow.parquet

WORDS = ("furiously carefully quickly slyly blithely final ironic regular express special pending bold even silent "
         "unusual packages requests accounts deposits foxes ideas theodolites pinto beans instructions dependencies "
         "excuses platelets asymptotes courts dolphins sleep wake are cajole haggle nag use boost affix detect "
         "integrate about above according across after against along the").split()

def r(salt, n): return f"(hash(i, {salt}) % {n})::int"
def pick(salt, values): return f"{values!r}[1 + {r(salt, len(values))}]"

QUERIES = {
    # The columns and value ranges of TPC-H lineitem; not dbgen's rows.
    "lineitem": f"""select (i // 4 * 4 + 1)::bigint l_orderkey, 1 + {r(1, 200000)}::bigint l_partkey,
        1 + {r(2, 10000)}::bigint l_suppkey, (1 + i % 4)::int l_linenumber, (1 + {r(3, 50)})::decimal(12,2) l_quantity,
        ((1 + {r(3, 50)}) * (90000 + {r(1, 200000)} % 120000) / 100)::decimal(12,2) l_extendedprice,
        ({r(4, 11)} / 100)::decimal(12,2) l_discount, ({r(5, 9)} / 100)::decimal(12,2) l_tax,
        {pick(6, ['A', 'N', 'N', 'R'])} l_returnflag, {pick(7, ['F', 'O'])} l_linestatus,
        date '1992-01-02' + (hash(i // 4) % 2400)::int + {r(8, 121)} l_shipdate,
        date '1992-01-31' + (hash(i // 4) % 2400)::int + {r(9, 61)} l_commitdate,
        date '1992-01-03' + (hash(i // 4) % 2400)::int + {r(8, 121)} + {r(10, 30)} l_receiptdate,
        {pick(11, ['DELIVER IN PERSON', 'COLLECT COD', 'NONE', 'TAKE BACK RETURN'])} l_shipinstruct,
        {pick(12, ['REG AIR', 'AIR', 'RAIL', 'SHIP', 'TRUCK', 'MAIL', 'FOB'])} l_shipmode,
        left(concat_ws(' ', {', '.join(pick(20 + k, WORDS) for k in range(6))}), 10 + {r(13, 34)}) l_comment""",
    # Nulls, timestamps, doubles, nesting and text outside ASCII.
    "events": f"""select i::bigint id, make_timestamp(1700000000000000 + i * 37000 + {r(1, 30000)}) ts,
        md5(({r(2, 300000)})::varchar) user_id, {pick(3, ['view', 'view', 'view', 'click', 'cart', 'buy'])} kind,
        case when {r(4, 10)} < 7 then null else {r(5, 1000000)} / 97.0::double end amount, {r(6, 5)} = 0 mobile,
        case when {r(7, 20)} = 0 then null else {pick(8, ['Praha', 'Plzeň', '서울', '北京', 'Málaga', 'Elche', 'Oslo'])} end city,
        'https://shop.example/' || {pick(9, WORDS)} || '/' || {r(10, 50000)} url,
        [{pick(11, WORDS)}, {pick(12, WORDS)}, {pick(13, WORDS)}][1:{r(14, 4)}] tags,
        {{'w': 320 + {r(15, 8)} * 160, 'h': 480 + {r(16, 6)} * 120}} screen""",
    "wide": "select " + ", ".join(
        f"{[r(k, 1000), r(k, 10**6) + ' / 7.0::double', pick(k, WORDS[:9]), r(k, 10**9) + '::bigint'][k % 4]} c{k}" for k in range(1000)),
    "long-text": f"""select i::bigint id, concat_ws(' ', {', '.join(pick(k, ['žluťoučký', '서울특별시', '北京', 'naïve', 'Ελλάδα', '🐝', 'улей']) + f" || {r(100 + k, 999)}" for k in range(40))}) body""",
    "sparse": "select " + ", ".join(
        f"case when {r(k, 20)} = 0 then {[r(50 + k, 10**6), r(50 + k, 999) + ' / 3.0::double', f'md5((i + {k})::varchar)'][k % 3]} end c{k}" for k in range(18)),
    "nested": f"""select i::bigint id, [{{'tags': [{pick(1, WORDS)}, {pick(2, WORDS)}][1:{r(3, 3)}], 'at': {{'xy': [[{r(4, 999)}, {r(5, 999)}], [{r(6, 9)}]]}}}},
        null][1:{r(7, 3)}] items, map(['a', 'b'], [[{r(8, 99)}], null]) attributes""",
    "big-decimals": "select " + ", ".join(
        f"((hash(i, {k})::hugeint - 9223372036854775807) * {r(9 + k, 10**8)})::decimal(28,0) * 1.0000000001::decimal(11,10) c{k}" for k in range(4)),
    "random": "select " + ", ".join(f"(hash(i, {k})::hugeint - 9223372036854775808)::bigint c{k}" for k in range(6)),
}

out, name, rows = sys.argv[1], sys.argv[2], int(sys.argv[3])
table = duckdb.sql(f"{QUERIES[name]} from range({rows}) t(i) order by i").to_arrow_table()
pyarrow.parquet.write_table(table, f"{out}/{name}.parquet", compression="snappy", row_group_size=500_000)
with pyarrow.ipc.new_file(f"{out}/{name}.arrow", table.schema) as writer:
    writer.write_table(table, max_chunksize=32768)
for codec in ("snappy", "zlib", "zstd") if name == "lineitem" else ("snappy",):
    pyarrow.orc.write_table(table, f"{out}/{name}.{codec}.orc", compression=codec, stripe_size=32 << 20,
                            compression_block_size=256 << 10, dictionary_key_size_threshold=0.8)
if name == "lineitem":
    duckdb.from_arrow(table).write_csv(f"{out}/{name}.tbl", sep="|", header=False)
