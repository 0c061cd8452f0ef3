-- One row per condition of each term that a fit found.
--
-- scenario: the scenario's name
-- method: the method's name
-- seed: the population's seed
-- n: training size
-- replication: the training sample's number within the seed, from 1
-- found: the term's number within the fit, from 1
-- conditions: how many conditions the term has
-- place: this one's number within the term, in the order of the data's columns
-- covariate: the covariate's name
-- high: true if it is above the cut, or at the greater of its two values; false if it is not
-- cut: in the covariate's own units, rounded on a data file; NULL if withheld, or if the sample has only two values
SELECT scenario, method, seed, n, replication, found, conditions, place, c.covariate, c.high, c.cut
FROM (
    SELECT *, len(term) AS conditions, generate_subscripts(term, 1) AS place, unnest(term) AS c
    FROM (
        SELECT scenario, method, seed, n, replication, generate_subscripts(terms, 1) AS found, unnest(terms) AS term
        FROM found_fits
    )
)
