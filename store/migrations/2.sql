-- Format 2 records what each study asked for. to_2.py works that out for the studies that are already here.
ALTER TABLE definitions ADD COLUMN built_in BOOLEAN;
ALTER TABLE definitions ADD COLUMN request VARCHAR;
ALTER TABLE definitions ADD COLUMN asked
    STRUCT(method VARCHAR, method_key BIGINT, sizes INTEGER[], seeds INTEGER[], replications INTEGER)[];
CREATE TABLE withdrawals (scenario VARCHAR NOT NULL, request VARCHAR NOT NULL, run VARCHAR NOT NULL);

-- It also records which measures have columns, and the traits of each method that views ask about.
ALTER TABLE breakeven_format ADD COLUMN measures VARCHAR;
UPDATE breakeven_format SET measures =
    'accuracy sensitivity specificity auc brier log_loss calibration_slope calibration_intercept net_benefit';
ALTER TABLE definitions ALTER methods
    TYPE STRUCT(
        method VARCHAR, learner VARCHAR, family VARCHAR, method_key BIGINT, in_design BOOLEAN, settings VARCHAR,
        finds_interactions BOOLEAN, plain BOOLEAN, penalised BOOLEAN
    )[]
    USING [
        struct_insert(
            m,
            finds_interactions := m.learner IN ('cart', 'ctree', 'c_logic'),
            plain := m.learner = 'logistic',
            penalised := m.learner IN ('lasso', 'ridge', 'elastic_net')
        )
        FOR m IN methods
    ];

-- Comparisons are stored, and filled in when the upgraded store is published. Old fits have no influences.
ALTER TABLE definitions ADD COLUMN margin DOUBLE;
ALTER TABLE fits ADD COLUMN influences STRUCT(measure VARCHAR, sums FLOAT[])[];
CREATE TABLE compared (scenario VARCHAR NOT NULL, signature VARCHAR NOT NULL);
CREATE TABLE comparisons (
    scenario VARCHAR NOT NULL, measure VARCHAR NOT NULL, n INTEGER NOT NULL,
    best_regression VARCHAR NOT NULL, best_ml VARCHAR NOT NULL, difference DOUBLE NOT NULL,
    lower DOUBLE, upper DOUBLE, band_lower DOUBLE, band_upper DOUBLE, seeds BIGINT NOT NULL,
    regression DOUBLE NOT NULL, ml DOUBLE NOT NULL, regression_methods BIGINT NOT NULL, ml_methods BIGINT NOT NULL,
    se_seeds DOUBLE, se_rows DOUBLE, new_truths_lower DOUBLE, new_truths_upper DOUBLE
);
