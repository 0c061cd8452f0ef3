-- Marks the file as a store, and says which format it has.
CREATE TABLE breakeven_format (
    version INTEGER NOT NULL,
    views VARCHAR,                  -- a hash of the views' SQL, to tell when they need replacing
    measures VARCHAR                -- the names of the measures that have been given columns, with spaces between
);
