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

-- Old fits have no decision curves.
ALTER TABLE fits ADD COLUMN net_benefits INTEGER[];

-- The encoded columns and the events of old studies are counted from their stored scenarios.
ALTER TABLE definitions ADD COLUMN width INTEGER;
ALTER TABLE definitions ADD COLUMN data_events INTEGER;
UPDATE definitions SET
    width = CASE
        WHEN (spec ->> '$.data.kind') = 'drawn' THEN covariates + 2 * (spec ->> '$.data.categorical')::INTEGER
        WHEN (spec ->> '$.data.file') IS NOT NULL THEN list_sum([
            least(greatest(json_array_length(c, 'levels'), 2) - 1, 100) + ((c ->> 'missing')::INTEGER > 0)::INTEGER
            FOR c IN json_extract(spec, '$.data.file.summary.columns[*]')
        ])
        WHEN (spec ->> '$.data.covariates_from') IS NOT NULL THEN list_sum([
            greatest(json_array_length(c, 'levels'), 2) - 1
            FOR c IN json_extract(spec, '$.data.covariates_from.summary.columns[*]')
        ])
        -- An entry such as "g1..g5" stands for several covariates.
        WHEN (spec ->> '$.data.kind') = 'stated' THEN covariates + coalesce(list_sum([
            (greatest(json_array_length(entry[2], 'levels'), 2) - 2) * (1 + coalesce(
                TRY_CAST(regexp_extract(entry[1], '\.\..*?(\d+)$', 1) AS INTEGER)
                - TRY_CAST(regexp_extract(entry[1], '(\d+)\.\.', 1) AS INTEGER),
                0
            ))
            FOR entry IN list_zip(json_keys(spec, '$.data.covariates'), json_extract(spec, '$.data.covariates.*'))
        ]), 0)
        WHEN (spec ->> '$.data.dataset') = 'framingham' THEN 20
        WHEN (spec ->> '$.data.dataset') = 'diabetes' THEN 147
        WHEN (spec ->> '$.data.dataset') = 'adult' THEN 94
        ELSE covariates
    END,
    data_events = CASE
        WHEN (spec ->> '$.data.stand_in') IS NOT NULL THEN NULL
        WHEN (spec ->> '$.data.balance') = 'true' THEN data_rows // 2
        ELSE (spec ->> '$.data.file.summary.events')::INTEGER
    END;
