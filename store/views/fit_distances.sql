-- One row per fit and calibration measure: how far it is from the ideal. Calibration is judged fit by fit, because
-- errors on either side of the ideal cancel in a mean.
--
-- scenario: the scenario's name
-- measure: calibration_slope or calibration_intercept
-- method: the method's name
-- family: regression, ml or baseline
-- n: training size
-- seed: the population's seed
-- replication: the training sample's number within the seed, from 1
-- value: the slope or intercept; NULL if it is undefined or the fit failed
-- distance: how far that is from 1 (slope) or 0 (intercept)
-- failed: whether the fit failed
SELECT
    scenario, measure, method, family, n, seed, replication,
    CASE WHEN status = 'ok' THEN stored END AS value,
    {distance(stored; ideal)} AS distance,
    status <> 'ok' AS failed
FROM (
    -- With the names as constants, DuckDB drops this whole view while it plans a query on another measure.
    SELECT *, {value_of(replications)} AS stored
    FROM ({calibration_rows})
    JOIN measures USING (measure) CROSS JOIN replications
)
