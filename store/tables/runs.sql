-- One row per run: what made the fits that name it.
-- key: run
CREATE TABLE runs (
    run VARCHAR NOT NULL,
    started_at TIMESTAMP NOT NULL,  -- UTC
    command VARCHAR NOT NULL,
    workers INTEGER NOT NULL,
    versions VARCHAR NOT NULL,      -- JSON: Python and each package
    machine VARCHAR NOT NULL        -- JSON: host, system, processor, CPUs
);
