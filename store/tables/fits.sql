-- A fit is identified by its first five columns, never by a name, so scenarios can share it.
-- key: data_key, method_key, seed, n, replication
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
    test_rows INTEGER,
    test_cases INTEGER,
    {measure_column_types},
    terms STRUCT(covariate VARCHAR, high BOOLEAN, cut DOUBLE)[][],  -- NULL for a method that finds none
    model VARCHAR,                  -- the tree or rule as text, for replication 1 alone
    roc SMALLINT[],                 -- these three for replication 1 alone; see the views that read them
    predicted SMALLINT[],
    observed SMALLINT[],
    influences STRUCT(measure VARCHAR, sums FLOAT[])[],  -- on a user's data; see `of_the_rows` in store/comparing/errors.py
    net_benefits INTEGER[]          -- for replication 1 alone; see the view `decision_curves`
);
