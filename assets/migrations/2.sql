-- Format 2 changes the JSON in the tables: a job's body lists its open tasks, where format 1 had at most one. Bodies of
-- format 1 are still read (see JobBody::from_json), and each is written anew at its job's next change. The `barred` of a
-- task or a lane may have several names, one a line.

-- The latest time that a writer's clock has shown, by which a clock that was set back is noticed.
ALTER TABLE store ADD COLUMN written_at BIGINT NOT NULL DEFAULT 0;
UPDATE store SET written_at = clock;
-- Format 1 set these times without moving `clock`, so nothing tells by which clock they were set.
UPDATE jobs SET run_until = 0 WHERE run_until IS NOT NULL;
UPDATE deliveries SET due = 0 WHERE due < 9223372036854775807;

-- While a step is to be run: the lane of runners that it waits for, and how often it has been started.
ALTER TABLE jobs ADD COLUMN run_lane TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN run_attempts BIGINT NOT NULL DEFAULT 0;
DROP INDEX jobs_to_run;
CREATE INDEX jobs_to_run ON jobs (run_until, run_lane) WHERE run_until IS NOT NULL;
