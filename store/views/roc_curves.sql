-- One row per point of a method's mean ROC curve at a size. Curves are stored for each seed's first replication.
--
-- scenario: the scenario's name
-- method: the method's name
-- family: regression, ml or baseline
-- n: training size
-- false_positive_rate: 0 to 1 in steps of 0.025
-- sensitivity: the mean sensitivity at that rate
-- fits: fits that the mean covers
SELECT scenario, method, family, n, step / 40 AS false_positive_rate, avg(found) / 10000 AS sensitivity, count(*) AS fits
FROM (
    SELECT scenario, method, family, n, unnest(range(41)) AS step, unnest(roc) AS found
    FROM {study_fits}
    WHERE roc IS NOT NULL
)
GROUP BY scenario, method, family, n, step
