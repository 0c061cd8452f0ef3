-- The rows behind the view `differences`, which describes the columns. They are worked out from the fits whenever
-- those are published, by store/comparing/.
CREATE TABLE comparisons (
    scenario VARCHAR NOT NULL,
    measure VARCHAR NOT NULL,
    n INTEGER NOT NULL,
    best_regression VARCHAR NOT NULL,
    best_ml VARCHAR NOT NULL,
    difference DOUBLE NOT NULL,
    lower DOUBLE,
    upper DOUBLE,
    band_lower DOUBLE,
    band_upper DOUBLE,
    seeds BIGINT NOT NULL,
    regression DOUBLE NOT NULL,
    ml DOUBLE NOT NULL,
    regression_methods BIGINT NOT NULL,
    ml_methods BIGINT NOT NULL,
    se_seeds DOUBLE,
    se_rows DOUBLE,
    new_truths_lower DOUBLE,
    new_truths_upper DOUBLE
);
