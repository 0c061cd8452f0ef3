-- The tables of store format 1. Rows are only ever added. The views in views/ are the public face.

CREATE TABLE breakeven_format (
    version INTEGER NOT NULL,
    views VARCHAR                   -- a hash of the views' SQL, to tell when they need replacing
);

CREATE TABLE runs (
    run VARCHAR NOT NULL,
    started_at TIMESTAMP NOT NULL,  -- UTC
    command VARCHAR NOT NULL,
    workers INTEGER NOT NULL,
    versions VARCHAR NOT NULL,      -- JSON: Python and each package
    machine VARCHAR NOT NULL        -- JSON: host, system, processor, CPUs
);

-- What a scenario's name stood for, from a run on. The latest row for a name is the one the views use.
CREATE TABLE definitions (
    scenario VARCHAR NOT NULL,
    run VARCHAR NOT NULL,
    revision INTEGER NOT NULL,      -- 1, 2, ... for each name
    fingerprint BIGINT NOT NULL,    -- a hash of the columns below
    catalog VARCHAR NOT NULL,
    data_key BIGINT NOT NULL,
    scoring_key BIGINT NOT NULL,
    covariates INTEGER,
    continuous INTEGER,
    effects INTEGER[],
    distinct_coefficients INTEGER[],
    interaction_depth INTEGER,
    outcome_variance DOUBLE,
    formula_order INTEGER,
    headline VARCHAR NOT NULL,
    threshold DOUBLE NOT NULL,
    same_settings_as VARCHAR,
    sizes INTEGER[] NOT NULL,
    seeds INTEGER[] NOT NULL,
    replications INTEGER NOT NULL,
    methods STRUCT(
        method VARCHAR, learner VARCHAR, family VARCHAR, method_key BIGINT, in_design BOOLEAN, settings VARCHAR
    )[] NOT NULL,
    published STRUCT(measure VARCHAR, pattern VARCHAR)[] NOT NULL,
    spec VARCHAR NOT NULL           -- JSON: the whole scenario
);

-- A fit is identified by its first five columns, never by a name, so scenarios can share it.
CREATE TABLE fits (
    data_key BIGINT NOT NULL,
    method_key BIGINT NOT NULL,
    seed INTEGER NOT NULL,
    n INTEGER NOT NULL,
    replication INTEGER NOT NULL,
    run VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    cause VARCHAR,
    notes VARCHAR,
    seconds FLOAT NOT NULL,
    params VARCHAR NOT NULL,
    redraws INTEGER NOT NULL,
    accuracy DOUBLE,
    sensitivity DOUBLE,
    specificity DOUBLE,
    auc DOUBLE,
    brier DOUBLE,
    log_loss DOUBLE,
    calibration_slope DOUBLE,
    calibration_intercept DOUBLE,
    net_benefit DOUBLE,
    roc SMALLINT[],                 -- these three for replication 1 alone; see the views that read them
    predicted SMALLINT[],
    observed SMALLINT[]
);

-- The measures that a simulated population's true risks achieve on its test set.
CREATE TABLE populations (
    data_key BIGINT NOT NULL,
    scoring_key BIGINT NOT NULL,
    seed INTEGER NOT NULL,
    accuracy DOUBLE,
    sensitivity DOUBLE,
    specificity DOUBLE,
    auc DOUBLE,
    brier DOUBLE,
    log_loss DOUBLE,
    calibration_slope DOUBLE,
    calibration_intercept DOUBLE,
    net_benefit DOUBLE
);
