-- What a run asked for under a scenario's name, and what the name stood for then. The row with the highest revision
-- defines the scenario, and all its rows together say which fits the study has.
-- A list with nothing to hold has one NULL, which DuckDB 1.0 needs in order to read the column.
-- key: scenario, run
CREATE TABLE definitions (
    scenario VARCHAR NOT NULL,
    run VARCHAR NOT NULL,
    revision INTEGER NOT NULL,      -- the run's number in the queue, so a run that was queued later has a higher one
    fingerprint BIGINT NOT NULL,    -- a hash of the columns below, up to built_in
    catalog VARCHAR NOT NULL,
    data_key BIGINT NOT NULL,
    scoring_key BIGINT NOT NULL,
    covariates INTEGER,
    continuous INTEGER,
    effects INTEGER[],
    distinct_coefficients INTEGER[],
    interaction_depth INTEGER,
    outcome_variance DOUBLE,
    true_auc DOUBLE,
    correlation DOUBLE,
    noise INTEGER,
    formula_order INTEGER,
    headline VARCHAR NOT NULL,
    threshold DOUBLE NOT NULL,
    same_settings_as VARCHAR,
    source VARCHAR NOT NULL,        -- drawn (a new truth for each seed), fixed (one truth) or real (a data set)
    factors STRUCT(name VARCHAR, value VARCHAR)[] NOT NULL,  -- its place in a sweep
    true_terms STRUCT(covariate VARCHAR, high BOOLEAN)[][],  -- the prime implicants of a true rule
    data_rows INTEGER,              -- of a real data set
    sizes INTEGER[] NOT NULL,
    seeds INTEGER[] NOT NULL,
    replications INTEGER NOT NULL,
    methods STRUCT(
        method VARCHAR, learner VARCHAR, family VARCHAR, method_key BIGINT, in_design BOOLEAN, settings VARCHAR,
        finds_interactions BOOLEAN, plain BOOLEAN, penalised BOOLEAN
    )[] NOT NULL,
    published STRUCT(measure VARCHAR, pattern VARCHAR)[] NOT NULL,
    spec VARCHAR NOT NULL,          -- JSON: the whole scenario
    built_in BOOLEAN,
    request VARCHAR,                -- the same for a run and its resumptions; see the table `withdrawals`
    asked STRUCT(method VARCHAR, method_key BIGINT, sizes INTEGER[], seeds INTEGER[], replications INTEGER)[],
    margin DOUBLE,                  -- for the headline measure; NULL for that measure's default
    width INTEGER,                  -- the columns that the covariates are encoded as; NULL for a generator
    data_events INTEGER             -- among data_rows; NULL for simulated data
);
