-- One row per method, size and measure: the median and range over all fits, as Brimacombe (2025) reports splits.
--
-- scenario: the scenario's name
-- method: the method's name
-- n: training size
-- measure: sensitivity, specificity, false_positive_rate, false_negative_rate, accuracy or auc
-- median: the median
-- lowest: the smallest value
-- highest: the largest value
-- fits: fits on which it is defined
SELECT scenario, method, n, measure, median(value) AS median, min(value) AS lowest, max(value) AS highest, count(value) AS fits
FROM (
    SELECT
        scenario, method, n,
        unnest(['sensitivity', 'specificity', 'false_positive_rate', 'false_negative_rate', 'accuracy', 'auc']) AS measure,
        unnest([sensitivity, specificity, 1 - specificity, 1 - sensitivity, accuracy, auc]) AS value
    FROM replications
)
GROUP BY scenario, method, n, measure
