-- One row per calibration measure, method and size: how well single fits are calibrated.
--
-- scenario: the scenario's name
-- measure: calibration_slope or calibration_intercept
-- method: the method's name
-- n: training size
-- median: the median over the successful fits that have a value
-- lower_quartile: their lower quartile
-- upper_quartile: their upper quartile
-- distance: the typical (median) distance of a fit from the ideal, which ranks methods; a failed fit or an undefined value is the farthest, so it is NULL unless most fits have a value
-- in_range: successful fits with a slope from 0.9 to 1.1, or with an intercept from -0.1 to 0.1
-- fits: fits stored
-- calibrated: whether more than half of the fits are in range
SELECT
    scenario, measure, method, n,
    median(value) AS median,
    quantile_cont(value, 0.25) AS lower_quartile,
    quantile_cont(value, 0.75) AS upper_quartile,
    {typical_distance} AS distance,
    count(CASE WHEN distance <= {calibrated_within} THEN 1 END) AS in_range,
    count(*) AS fits,
    2 * in_range > fits AS calibrated
FROM fit_distances
GROUP BY scenario, measure, method, n
