SET hivevar:n=2; SET hive.execution.engine=tez; -- accepted, with no effect
SET hive.execution.engine;
create temporary macro twice(x int) x * ${n};
CREATE TABLE year (date INT, user STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ';' LINES TERMINATED BY '\012';
CREATE TABLE views (line STRING);
INSERT OVERWRITE year SELECT twice(4), -- a comment; with a semicolon
	"a;b" RLIKE ';';
SELECT date, user FROM default.year ORDER BY(date);
SHOW TABLES '.*s';
SHOW TABLES LIKE 'y%';
SHOW CREATE TABLE year;
DESCRIBE FUNCTION sum;
EXPLAIN SELECT user, count(*) FROM year WHERE date > 1 GROUP BY user;
SELECT * FROM (VALUES (1, 'a'), (2.5, NULL)) v (n, s)
