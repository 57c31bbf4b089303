CREATE TABLE hives (id INT, keeper STRING);
SELEC 1;
SELECT id,
  kepeer FROM hives;
SELECT * FROM hive;
SELECT lenght(keeper) FROM hives;
SELECT keeper, count(*) FROM hives;
SELECT id FROM hives a JOIN hives b ON a.id = b.id;
SELECT id FROM hives WHERE sum(id) > 1;
SELECT id FROM hives WHERE;
SELECT ‘a’;
// a comment
SELECT 1;
CREATE DATABASES d;
CREATE TABLE t (a INTEGR);
INSERT INTO hives VALUES (1);
INSERT INTO hives PARTITION (p=1) VALUES (1, 'a');
UPDATE hives SET id = 1;
GRANT SELECT ON hives TO USER bee;
ADD JAR udfs.jar;
CREATE TABLE t (a INT PRIMARY KEY);
