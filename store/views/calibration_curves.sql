-- One row per tenth of the test set, by rising risk, for a method at a size. Curves are stored for each seed's first
-- replication.
--
-- scenario: the scenario's name
-- method: the method's name
-- family: regression, ml or baseline
-- n: training size
-- tenth: 1 to 10
-- predicted: the mean predicted risk in that tenth
-- observed: the share of cases in it
-- fits: fits that the means cover
SELECT scenario, method, family, n, tenth, avg(p) / 10000 AS predicted, avg(o) / 10000 AS observed, count(*) AS fits
FROM (
    SELECT scenario, method, family, n, unnest(range(1, 11)) AS tenth, unnest(predicted) AS p, unnest(observed) AS o
    FROM {study_fits}
    WHERE predicted IS NOT NULL
)
GROUP BY scenario, method, family, n, tenth
