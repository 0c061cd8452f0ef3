-- The measures that a simulated population's true risks achieve on its test set.
-- key: data_key, scoring_key, seed
CREATE TABLE populations (
    data_key BIGINT NOT NULL,
    scoring_key BIGINT NOT NULL,
    seed INTEGER NOT NULL,
    prevalence DOUBLE,              -- mean true risk
    unexpressed DOUBLE[],           -- by formula order from 1: the share of the true logit's variance that it misses; NULL ends it
    {measure_column_types}
);
