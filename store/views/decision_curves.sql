-- One row per threshold of a method's mean decision curve at a size. Curves are stored for each seed's first
-- replication. Fits that release 0.1.0 made have none.
--
-- scenario: the scenario's name
-- method: the method's name
-- family: regression, ml or baseline
-- n: training size
-- threshold: the risk above which a row is treated, from 0.01 to 0.99; a row exactly at it counts one half
-- net_benefit: the mean of true positives less false positives weighted by the threshold's odds, per test row
-- treat_all: the net benefit of treating every row of the same test sets
-- treat_none: the net benefit of treating no row, which is 0
-- fits: fits that the means cover
SELECT
    scenario, method, family, n,
    step / 100 AS threshold,
    avg(benefit) / 10000 AS net_benefit,
    (100 * avg(prevalence) - step) / (100 - step) AS treat_all,
    0::DOUBLE AS treat_none,
    count(*) AS fits
FROM (
    SELECT
        scenario, method, family, n, test_cases / test_rows AS prevalence,
        unnest(range(1, 100)) AS step, unnest(net_benefits) AS benefit
    FROM {study_fits}
    WHERE net_benefits IS NOT NULL
)
GROUP BY scenario, method, family, n, step
