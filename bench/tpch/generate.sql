-- For DuckDB: tables with TPC-H's schema, keys and value ranges, at the scale factor in the variable `scale`.
-- The rows are not those of TPC-H's own generator. Rare values are more common, so that small scales give answers.

CREATE MACRO scaled(rows) AS (rows * getvariable('scale'))::BIGINT;
CREATE MACRO draw(key, salt, low, high) AS (low + hash(key || salt) % (high - low + 1)::UBIGINT)::INT;
CREATE MACRO pick(key, salt, words) AS split(words, ',')[draw(key, salt, 1, len(split(words, ',')))];
CREATE MACRO money(key, salt, low, high) AS (draw(key, salt, low, high) / 100)::DECIMAL(15,2);
CREATE MACRO phone(key) AS concat_ws('-', 10 + draw(key, 'nation', 0, 24), draw(key, 'area', 100, 999), draw(key, 'line', 1000, 9999));
CREATE MACRO remark(key) AS concat_ws(' ', pick(key, 'first', 'special,final,ironic,Customer,bold,even'), pick(key, 'second', 'requests,deposits,Complaints,packages,ideas'), 'sleep');
CREATE MACRO colour(key, salt) AS pick(key, salt, 'almond,azure,blue,coral,forest,green,ivory,khaki,lemon,navy,olive,plum');
CREATE MACRO price(part) AS ((90000 + part // 10 % 20001 + 100 * (part % 1000)) / 100)::DECIMAL(15,2);
CREATE MACRO supplier_of(part, choice) AS (part + choice * (scaled(10000) // 4)) % scaled(10000) + 1;

CREATE TABLE region AS
SELECT k::INT AS r_regionkey, ['AFRICA', 'AMERICA', 'ASIA', 'EUROPE', 'MIDDLE EAST'][k + 1] AS r_name, remark(k) AS r_comment
FROM range(5) t(k);

CREATE TABLE nation AS
SELECT k::INT AS n_nationkey,
  split('ALGERIA,ARGENTINA,BRAZIL,CANADA,EGYPT,ETHIOPIA,FRANCE,GERMANY,INDIA,INDONESIA,IRAN,IRAQ,JAPAN,JORDAN,KENYA,MOROCCO,MOZAMBIQUE,PERU,CHINA,ROMANIA,SAUDI ARABIA,VIETNAM,RUSSIA,UNITED KINGDOM,UNITED STATES', ',')[k + 1] AS n_name,
  '0111403322442400012342331'[k + 1]::INT AS n_regionkey, remark(k) AS n_comment
FROM range(25) t(k);

CREATE TABLE supplier AS
SELECT k AS s_suppkey, printf('Supplier#%09d', k) AS s_name, 'at ' || md5(k::TEXT)[:20] AS s_address, (k % 25)::INT AS s_nationkey,
  phone(k) AS s_phone, money(k, 'balance', -99999, 999999) AS s_acctbal, remark(k) AS s_comment
FROM range(1, scaled(10000) + 1) t(k);

CREATE TABLE customer AS
SELECT k AS c_custkey, printf('Customer#%09d', k) AS c_name, 'at ' || md5(k::TEXT)[:20] AS c_address,
  draw(k, 'nation', 0, 24) AS c_nationkey, phone(k) AS c_phone, money(k, 'balance', -99999, 999999) AS c_acctbal,
  pick(k, 'segment', 'AUTOMOBILE,BUILDING,FURNITURE,MACHINERY,HOUSEHOLD') AS c_mktsegment, remark(k) AS c_comment
FROM range(1, scaled(150000) + 1) t(k);

CREATE TABLE part AS
SELECT k AS p_partkey, concat_ws(' ', colour(k, 'a'), colour(k, 'b'), colour(k, 'c')) AS p_name,
  'Manufacturer#' || draw(k, 'maker', 1, 5) AS p_mfgr, 'Brand#' || draw(k, 'maker', 1, 5) || draw(k, 'brand', 1, 5) AS p_brand,
  concat_ws(' ', pick(k, 'grade', 'STANDARD,SMALL,MEDIUM,LARGE,ECONOMY,PROMO'), pick(k, 'finish', 'ANODIZED,BURNISHED,PLATED,POLISHED,BRUSHED'), pick(k, 'metal', 'TIN,NICKEL,BRASS,STEEL,COPPER')) AS p_type,
  draw(k, 'size', 1, 50) AS p_size,
  pick(k, 'bulk', 'SM,LG,MED,JUMBO,WRAP') || ' ' || pick(k, 'container', 'CASE,BOX,BAG,JAR,PKG,PACK,CAN,DRUM') AS p_container,
  price(k) AS p_retailprice, remark(k) AS p_comment
FROM range(1, scaled(200000) + 1) t(k);

CREATE TABLE partsupp AS
SELECT p_partkey AS ps_partkey, supplier_of(p_partkey, choice) AS ps_suppkey,
  draw(4 * p_partkey + choice, 'stock', 1, 9999) AS ps_availqty, money(4 * p_partkey + choice, 'cost', 100, 100000) AS ps_supplycost,
  remark(4 * p_partkey + choice) AS ps_comment
FROM part, range(4) t(choice) ORDER BY 1, 2;

CREATE MACRO ordered_on(key) AS DATE '1992-01-01' + draw(key, 'day', 0, 2405);

CREATE TABLE lineitem AS
SELECT k AS l_orderkey, draw(id, 'part', 1, scaled(200000))::BIGINT AS l_partkey,
  supplier_of(l_partkey, draw(id, 'supplier', 0, 3)) AS l_suppkey, line::INT AS l_linenumber,
  draw(id, 'quantity', if(k % 1000 = 0, 45, 1), 50)::DECIMAL(15,2) AS l_quantity, (l_quantity * price(l_partkey))::DECIMAL(15,2) AS l_extendedprice,
  money(id, 'discount', 0, 10) AS l_discount, money(id, 'tax', 0, 8) AS l_tax,
  if(received <= DATE '1995-06-17', pick(id, 'returned', 'R,A'), 'N') AS l_returnflag,
  if(shipped > DATE '1995-06-17', 'O', 'F') AS l_linestatus,
  shipped AS l_shipdate, ordered_on(k) + draw(id, 'commit', 30, 90) AS l_commitdate, received AS l_receiptdate,
  pick(id, 'instruct', 'DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN') AS l_shipinstruct,
  pick(id, 'mode', 'REG AIR,AIR,RAIL,SHIP,TRUCK,MAIL,FOB') AS l_shipmode, remark(id) AS l_comment
FROM (
  SELECT k, line, 8 * k + line AS id, ordered_on(k) + draw(8 * k + line, 'ship', 1, 121) AS shipped,
    shipped + draw(8 * k + line, 'receipt', 1, 30) AS received
  FROM range(1, scaled(1500000) + 1) t(k), range(1, 8) u(line) WHERE line <= draw(k, 'lines', 1, 7)
) ORDER BY k, line;

-- Every third customer has no order.
CREATE TABLE orders AS
SELECT k AS o_orderkey, (3 * draw(k, 'customer', 0, scaled(50000) - 1) + draw(k, 'third', 1, 2))::BIGINT AS o_custkey,
  status AS o_orderstatus, total AS o_totalprice, ordered_on(k) AS o_orderdate,
  pick(k, 'priority', '1-URGENT,2-HIGH,3-MEDIUM,4-NOT SPECIFIED,5-LOW') AS o_orderpriority,
  printf('Clerk#%09d', draw(k, 'clerk', 1, 1000)) AS o_clerk, 0 AS o_shippriority, remark(k) AS o_comment
FROM (
  SELECT l_orderkey AS k, if(min(l_linestatus) = max(l_linestatus), min(l_linestatus), 'P') AS status,
    sum(l_extendedprice * (1 + l_tax) * (1 - l_discount))::DECIMAL(15,2) AS total
  FROM lineitem GROUP BY l_orderkey
) ORDER BY k;
