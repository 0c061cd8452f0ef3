-- The latest row of the table `definitions` for each scenario. The other views build on it.
SELECT * EXCLUDE (asked) REPLACE (
    CASE WHEN effects[1] IS NOT NULL THEN effects END AS effects,
    CASE WHEN distinct_coefficients[1] IS NOT NULL THEN distinct_coefficients END AS distinct_coefficients,
    CASE WHEN factors[1] IS NOT NULL THEN factors END AS factors,
    CASE WHEN published[1] IS NOT NULL THEN published END AS published,
    CASE WHEN true_terms[1][1] IS NOT NULL THEN true_terms END AS true_terms
)
FROM {standing_definitions}
QUALIFY row_number() OVER (PARTITION BY scenario ORDER BY revision DESC, run DESC) = 1
