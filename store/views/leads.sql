-- One row per size at which both families have a value: which one is ahead there, on the means alone.
-- A method that fails on more than a tenth of a size's fits takes no part at that size.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- n: training size
-- best_regression: the best regression method
-- regression: its mean
-- best_ml: the best machine-learning method
-- ml: its mean
-- leader: ml if that is strictly better, else regression
-- penalty_gain: how far the best penalised regression is ahead of logistic regression
WITH eligible AS (
    SELECT scenario, measure, n, method, c.family, learner, mean, {merit} AS merit
    FROM curves c JOIN scenario_methods USING (scenario, method) JOIN measures USING (measure)
    WHERE mean IS NOT NULL AND {may_lead}
),
best AS (
    SELECT
        scenario, measure, n,
        min({'loss': -merit, 'method': method, 'mean': mean}) FILTER (WHERE family = 'regression') AS r,
        min({'loss': -merit, 'method': method, 'mean': mean}) FILTER (WHERE family = 'ml') AS m,
        {lead}
    FROM eligible
    GROUP BY scenario, measure, n
)
SELECT
    scenario, measure, n,
    r.method AS best_regression, r.mean AS regression,
    m.method AS best_ml, m.mean AS ml,
    leader, penalty_gain
FROM best
WHERE leader IS NOT NULL
