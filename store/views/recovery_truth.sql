-- One row per true term and condition that a found term may have and still recover it: the term's own conditions, and
-- exclusions. An exclusion is the opposite of another true term's condition, on a covariate that this term lacks.
--
-- scenario: the scenario's name
-- term_number: the true term's number, from 1
-- term: its conditions, such as "X1 high and X2 high"
-- needed: how many conditions it has
-- covariate: the covariate of this condition
-- high: its side
-- is_own: true for one of the term's own conditions, false for an exclusion
WITH own AS (
    SELECT scenario, term_number, place, c.covariate, c.high
    FROM (
        SELECT scenario, term_number, generate_subscripts(term, 1) AS place, unnest(term) AS c
        FROM (
            SELECT scenario, generate_subscripts(true_terms, 1) AS term_number, unnest(true_terms) AS term
            FROM current_definitions
        )
    )
), named AS (
    SELECT
        scenario, term_number, count(*) AS needed, list(covariate) AS covariates,
        string_agg(covariate || CASE WHEN high THEN ' high' ELSE ' low' END, ' and ' ORDER BY place) AS term
    FROM own
    GROUP BY scenario, term_number
)
SELECT scenario, term_number, term, needed, covariate, high, true AS is_own
FROM named JOIN own USING (scenario, term_number)
UNION
SELECT scenario, named.term_number, term, needed, covariate, NOT high, false
FROM named JOIN own USING (scenario)
WHERE NOT list_contains(covariates, covariate)
