-- before a SET
SET hive.enforce.bucketing=true; SET hive.execution.engine=tez; -- after a semicolon
SET hive.exec.reducers.max=4; SET hive.exec.reducers.bytes.per.reducer=1000;
SET mapred.reduce.tasks=2; SET mapreduce.job.reduces = 2;
SET mapreduce.job.reduces;
CREATE TABLE pages (year INT, views INT, line STRING, -- inside; a statement
	user STRING, date DATE, Timestamp BIGINT) CLUSTERED BY(year) INTO 2 BUCKETS;
INSERT OVERWRITE pages SELECT 2024, 7, 'a b', 'ann', '2024-02-29', 1;
SELECT year, views, user, date, Timestamp FROM pages ORDER BY(year);
SELECT explode (split(line, ' ')) FROM pages
