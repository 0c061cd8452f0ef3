-- One row per training size: the events that a sample of that size is expected to have, and how many that is for each
-- parameter of the plain regression.
--
-- scenario: the scenario's name
-- n: training size
-- events: n times the share of events, which is that of the data set, or of the true risks, or else of the test rows
-- parameters: candidate parameters without the intercept: one for each number, each level but the first and each column with gaps, and their products up to the formula's order. NULL for a generator
-- events_per_parameter: events over parameters or, where events are the majority, non-events over parameters
WITH shares AS (
    SELECT
        scenario,
        coalesce(data_events / data_rows, of_true_risks, of_test_rows) AS share,
        list_sum([
            round(exp(lgamma(width + 1) - lgamma(degree + 1) - lgamma(width - degree + 1)))
            FOR degree IN range(1, least(coalesce(width, 0), formula_order) + 1)
        ])::BIGINT AS parameters
    FROM current_definitions
    LEFT JOIN (SELECT scenario, avg(prevalence) AS of_true_risks FROM {study_populations} GROUP BY scenario)
        USING (scenario)
    LEFT JOIN (
        SELECT data_key, sum(test_cases) / sum(test_rows) AS of_test_rows FROM fits GROUP BY data_key
    ) USING (data_key)
)
SELECT scenario, n, n * share AS events, parameters, n * least(share, 1 - share) / parameters AS events_per_parameter
FROM shares JOIN (SELECT DISTINCT scenario, unnest(sizes) AS n FROM study_grids) USING (scenario)
