CREATE TABLE plain (id INT, name STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\001' LINES TERMINATED BY "\n";
INSERT INTO plain VALUES (1, 'a'), (2, 'b'), (3, 'b');
CREATE TABLE avros STORED AS AVRO AS SELECT * FROM plain;
CREATE TABLE jsons STORED AS JSONFILE AS SELECT * FROM avros;
SELECT name FROM jsons GROUP BY name ORDER BY count(id) DESC;
SHOW TABLES '.*s';
SHOW TABLES '%s';
-- Dynamic partitions need no SET and no clause. Buckets are of version 2.
CREATE TABLE spread (id INT) PARTITIONED BY (name STRING) CLUSTERED BY (id) SORTED BY (id ASC) INTO 4 BUCKETS;
INSERT INTO spread PARTITION (name) SELECT * FROM plain WHERE id < 3;
INSERT INTO spread SELECT * FROM plain WHERE id = 3;
SELECT id, name, CAST(regexp_extract(INPUT__FILE__NAME, '/(\\d+)_\\d[^/]*$', 1) AS INT) = (murmur_hash(id) & 2147483647) % 4 FROM spread ORDER BY id;
DESCRIBE spread;
SHOW CREATE TABLE spread;
INSERT INTO spread PARTITION (name='c') SELECT * FROM plain;
CREATE TABLE changing (id INT) STORED AS ORC TBLPROPERTIES ('transactional'='true');
INSERT INTO changing VALUES (1), (2);
UPDATE changing SET id = 5 WHERE id = 1;
DELETE FROM changing WHERE id = 2;
SELECT * FROM changing;
-- As in Hive, a lone NULL inside a value prints as NULL after a job, but not after a plain fetch.
SELECT array(nullif(id, 5)), array(array(nullif(id, 5))) FROM changing;
SELECT array(nullif(id, 5)), array(array(nullif(id, 5))), array(NULL, NULL), named_struct('a', nullif(id, 5)) FROM changing ORDER BY id;
