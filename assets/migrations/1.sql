-- In PostgreSQL's words; store/schema.rs renames three types for SQLite.
-- Times are microseconds since 1970, and money is billionths of a dollar.

-- One row. Every writer locks it, so `clock` rises in the order of commits.
CREATE TABLE store (id TEXT NOT NULL, format BIGINT NOT NULL, clock BIGINT NOT NULL);

CREATE TABLE tokens (hash TEXT PRIMARY KEY, name TEXT NOT NULL, roles TEXT NOT NULL, public_key TEXT);

-- Files, reviews, decisions and service files, each once, by SHA-256.
CREATE TABLE blobs (hash TEXT COLLATE "C" PRIMARY KEY, bytes BYTEA NOT NULL);

CREATE TABLE jobs (
    number BIGINT PRIMARY KEY,
    id TEXT COLLATE "C" NOT NULL UNIQUE,
    submitter TEXT NOT NULL,
    key_hash TEXT,
    -- The state, or 'veiled' while that is withheld from someone.
    listed TEXT NOT NULL,
    version BIGINT NOT NULL,
    spent BIGINT NOT NULL,
    -- While a step is to be run: who leases it, and until when.
    runner TEXT,
    run_until BIGINT,
    body TEXT NOT NULL
);
CREATE UNIQUE INDEX jobs_by_key ON jobs (key_hash, submitter) WHERE key_hash IS NOT NULL;
CREATE INDEX jobs_by_submitter ON jobs (submitter, number);
CREATE INDEX jobs_by_state ON jobs (listed, number);
CREATE INDEX jobs_to_run ON jobs (run_until) WHERE run_until IS NOT NULL;

CREATE TABLE tasks (
    number BIGINT PRIMARY KEY,
    id TEXT COLLATE "C" NOT NULL UNIQUE,
    job TEXT COLLATE "C" NOT NULL,
    role TEXT NOT NULL,
    -- The submitter who may not take it, or ''.
    barred TEXT NOT NULL,
    -- Null once it is closed.
    rank TEXT COLLATE "C",
    holder TEXT NOT NULL,
    held_until BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX queue ON tasks (role, rank, barred) WHERE rank IS NOT NULL;

-- How many tasks are open, so that no request counts them.
CREATE TABLE lanes (role TEXT NOT NULL, barred TEXT NOT NULL, size BIGINT NOT NULL, PRIMARY KEY (role, barred));

CREATE TABLE decisions (
    number BIGINT PRIMARY KEY,
    task TEXT COLLATE "C" NOT NULL UNIQUE,
    job TEXT COLLATE "C" NOT NULL,
    person TEXT NOT NULL,
    summary TEXT NOT NULL,
    -- The job's body, as it was decided.
    snapshot TEXT NOT NULL,
    decision TEXT NOT NULL
);
CREATE INDEX decisions_by_person ON decisions (person, number);

-- What a request that may be repeated was answered.
CREATE TABLE replies (id TEXT COLLATE "C" PRIMARY KEY, request TEXT NOT NULL, answer TEXT NOT NULL);

CREATE TABLE events (number BIGINT PRIMARY KEY, body TEXT NOT NULL);

CREATE TABLE tallies (
    lens TEXT NOT NULL,
    version TEXT NOT NULL,
    week TEXT NOT NULL,
    counter TEXT NOT NULL,
    amount BIGINT NOT NULL,
    PRIMARY KEY (lens, version, week, counter)
);

-- Webhook events that their receivers have not taken yet.
CREATE TABLE deliveries (
    number BIGINT PRIMARY KEY,
    id TEXT NOT NULL,
    -- The variable that holds the secret, a space, and the address.
    receiver TEXT COLLATE "C" NOT NULL,
    job TEXT COLLATE "C" NOT NULL,
    payload TEXT NOT NULL,
    -- The hash of the review that goes with it, or ''.
    review TEXT NOT NULL,
    -- When it is next sent, or its lease ends.
    due BIGINT NOT NULL,
    attempts BIGINT NOT NULL
);
CREATE INDEX deliveries_to_send ON deliveries (receiver, due, number);
CREATE INDEX deliveries_by_job ON deliveries (job);
