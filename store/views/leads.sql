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
    -- Rounding keeps the order of a sum from turning an exact tie into a lead.
    SELECT c.*, learner,
        round(CASE better WHEN 'higher' THEN mean WHEN 'lower' THEN -mean ELSE -abs(mean - ideal) END, 12) AS merit
    FROM curves c JOIN scenario_methods USING (scenario, method) JOIN measures USING (measure)
    WHERE mean IS NOT NULL AND 10 * failed <= fits
),
best AS (
    SELECT
        scenario, measure, n,
        min({'loss': -merit, 'method': method, 'mean': mean}) FILTER (WHERE family = 'regression') AS r,
        min({'loss': -merit, 'method': method, 'mean': mean}) FILTER (WHERE family = 'ml') AS m,
        max(merit) FILTER (WHERE learner IN ('lasso', 'ridge', 'elastic_net'))
            - max(merit) FILTER (WHERE learner = 'logistic') AS penalty_gain
    FROM eligible
    GROUP BY scenario, measure, n
)
SELECT
    scenario, measure, n,
    r.method AS best_regression, r.mean AS regression,
    m.method AS best_ml, m.mean AS ml,
    CASE WHEN m.loss < r.loss - 1e-11 THEN 'ml' ELSE 'regression' END AS leader,
    round(penalty_gain, 11) AS penalty_gain
FROM best
WHERE r IS NOT NULL AND m IS NOT NULL
