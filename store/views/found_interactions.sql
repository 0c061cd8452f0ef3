-- One row per term that a method found at a size, with how often it recurs. It needs no known truth.
-- Terms that differ only in their cuts are the same term.
--
-- scenario: the scenario's name
-- method: the method's name
-- n: training size
-- term: its conditions, such as "age high and weight low"
-- covariates: how many covariates it involves; 1 is a main effect
-- found_in: fits that found it
-- fits: fits stored, failed ones included
-- share: found_in / fits
-- cuts: for each condition that has cuts, their median and quartiles over those fits, each a cut that some fit made
WITH named AS (
    SELECT
        scenario, method, seed, n, replication,
        string_agg(covariate || CASE WHEN high THEN ' high' ELSE ' low' END, ' and ' ORDER BY place) AS term,
        count(DISTINCT covariate) AS covariates,
        list({'place': place, 'covariate': covariate, 'high': high, 'cut': cut}) AS conditions
    FROM found_conditions
    GROUP BY scenario, method, seed, n, replication, found
), by_condition AS (
    SELECT
        scenario, method, n, term, covariates, c.place, c.covariate, c.high,
        count(DISTINCT (seed, replication)) AS found_in,
        quantile_disc(c.cut, [0.25, 0.5, 0.75]) AS quartiles
    FROM (SELECT *, unnest(conditions) AS c FROM named)
    GROUP BY ALL
), stored AS (
    SELECT scenario, method, n, count(*) AS fits FROM found_fits GROUP BY scenario, method, n
)
SELECT
    scenario, method, n, term, covariates, found_in, fits, found_in / fits AS share,
    coalesce(
        list(
            {'covariate': covariate, 'high': high, 'median': quartiles[2], 'lower': quartiles[1], 'upper': quartiles[3]}
            ORDER BY place
        ) FILTER (quartiles IS NOT NULL),
        []
    ) AS cuts
FROM by_condition JOIN stored USING (scenario, method, n)
GROUP BY scenario, method, n, term, covariates, found_in, fits
