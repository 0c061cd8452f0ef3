-- One row per catalog, measure, setting and level: how the scenarios with that level end. Settings that do not vary in
-- the catalog are left out. Prevalence and the unexpressed share are rounded to 0.05 and 0.1, unless they are factors.
--
-- catalog: the catalog or sweep
-- measure: the measure's name
-- setting: a factor of the sweep, or a column of `drivers`
-- level: its value, as text
-- number: that value, if it is a number
-- scenarios: scenarios with that level
-- ml_leads: those in which machine learning leads at the largest size
-- regression_leads: those in which regression does
-- median_gap: the median difference at the largest size, over all of them
-- overtakes: those with the verdict ML overtakes
-- median_break_even: the median break-even size of those alone
-- ml_pays_off: scenarios whose answer is ML pays off
-- regression_is_enough: those whose answer is regression is enough
WITH own AS (
    SELECT scenario, list({'name': factor, 'value': value, 'swept': true}) AS factors, list(factor) AS names
    FROM factors
    GROUP BY scenario
),
levels AS (
    SELECT catalog, measure, answer, verdict, leader, gap, break_even, names, unnest(list_concat(
        [
            {'name': 'covariates', 'value': covariates::VARCHAR, 'swept': false},
            {'name': 'continuous', 'value': continuous::VARCHAR, 'swept': false},
            {'name': 'interactions', 'value': interactions::VARCHAR, 'swept': false},
            {'name': 'interaction_depth', 'value': interaction_depth::VARCHAR, 'swept': false},
            {'name': 'outcome_variance', 'value': outcome_variance::VARCHAR, 'swept': false},
            {'name': 'formula_order', 'value': formula_order::VARCHAR, 'swept': false},
            {'name': 'true_auc', 'value': true_auc::VARCHAR, 'swept': false},
            {'name': 'correlation', 'value': correlation::VARCHAR, 'swept': false},
            {'name': 'noise', 'value': noise::VARCHAR, 'swept': false},
            {'name': 'prevalence', 'value': (round(20 * prevalence) / 20)::VARCHAR, 'swept': false},
            {'name': 'unexpressed', 'value': abs(round(unexpressed, 1))::VARCHAR, 'swept': false}
        ],
        factors
    )) AS s
    FROM drivers LEFT JOIN own USING (scenario)
)
SELECT
    catalog, measure, s.name AS setting, s.value AS level, try_cast(s.value AS DOUBLE) AS number,
    count(*) AS scenarios,
    count(*) FILTER (WHERE leader = 'ml') AS ml_leads,
    count(*) FILTER (WHERE leader = 'regression') AS regression_leads,
    median(gap) AS median_gap,
    count(*) FILTER (WHERE verdict = 'ML overtakes') AS overtakes,
    median(break_even) FILTER (WHERE verdict = 'ML overtakes') AS median_break_even,
    count(*) FILTER (WHERE answer = 'ML pays off') AS ml_pays_off,
    count(*) FILTER (WHERE answer = 'regression is enough') AS regression_is_enough
FROM levels
WHERE s.value IS NOT NULL AND (s.swept OR names IS NULL OR NOT list_contains(names, s.name))
GROUP BY catalog, measure, s.name, s.value
QUALIFY count(*) OVER (PARTITION BY catalog, measure, s.name) > 1
