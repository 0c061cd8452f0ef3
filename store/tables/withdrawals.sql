-- Requests that were taken back, because an edit superseded them or they turned out to be bad input.
-- The rows that a request added to `definitions` up to this run no longer count.
-- key: scenario, request, run
CREATE TABLE withdrawals (
    scenario VARCHAR NOT NULL,
    request VARCHAR NOT NULL,
    run VARCHAR NOT NULL
);
