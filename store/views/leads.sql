-- One row per size at which both families have a value: which one is ahead there, on the means alone.
-- Calibration goes by the typical distance of a fit from the ideal instead.
-- A method that fails on more than a tenth of a size's fits takes no part at that size.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- n: training size
-- best_regression: the best regression method
-- regression: its mean, or for calibration its typical distance
-- best_ml: the best machine-learning method
-- ml: the same of that one
-- leader: ml if that is strictly better, else regression
-- penalty_gain: how far the best penalised regression is ahead of logistic regression
WITH eligible AS (
    SELECT scenario, measure, n, method, c.family, plain, penalised, score, {merit(score)} AS merit
    FROM (SELECT *, CASE WHEN {is_calibration} THEN distance ELSE mean END AS score FROM curves) c
    JOIN scenario_methods USING (scenario, method) JOIN measures USING (measure)
    WHERE score IS NOT NULL AND {may_lead}
),
best AS (
    SELECT
        scenario, measure, n,
        min({'loss': -merit, 'method': method, 'score': score}) FILTER (WHERE family = 'regression') AS r,
        min({'loss': -merit, 'method': method, 'score': score}) FILTER (WHERE family = 'ml') AS m,
        {lead}
    FROM eligible
    GROUP BY scenario, measure, n
)
SELECT
    scenario, measure, n,
    r.method AS best_regression, r.score AS regression,
    m.method AS best_ml, m.score AS ml,
    leader, penalty_gain
FROM best
WHERE leader IS NOT NULL
