-- Format 2 records what each study asked for. to_2.py works that out for the studies that are already here.
ALTER TABLE definitions ADD COLUMN built_in BOOLEAN;
ALTER TABLE definitions ADD COLUMN request VARCHAR;
ALTER TABLE definitions ADD COLUMN asked
    STRUCT(method VARCHAR, method_key BIGINT, sizes INTEGER[], seeds INTEGER[], replications INTEGER)[];
CREATE TABLE withdrawals (scenario VARCHAR NOT NULL, request VARCHAR NOT NULL, run VARCHAR NOT NULL);
