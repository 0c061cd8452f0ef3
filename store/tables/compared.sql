-- For each study, a digest of the fits that its rows in `comparisons` were worked out from.
CREATE TABLE compared (
    scenario VARCHAR NOT NULL,
    signature VARCHAR NOT NULL
);
