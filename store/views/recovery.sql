-- One row per true term, scoring rule, method and size: how often the method recovers the term.
--
-- scenario: the scenario's name
-- method: the method's name
-- family: regression, ml or baseline
-- n: training size
-- term_number: the true term's number, from 1
-- term: its conditions, such as "X1 high and X2 high"
-- rule: strict (a found term is exactly this one) or fair (it may also have exclusions; see `recovery_truth`)
-- rate: the mean over seeds of the share of fits that recover it; a failed fit recovers nothing
-- se: sd(seed shares) / sqrt(seeds), or the binomial standard error of independent fits if larger; NULL with one fit
-- stray: mean number of stray terms in a fit, as in `stray_terms`
-- seeds: seeds that have a fit
-- fits: fits stored
-- failed: fits that failed
WITH stored AS (
    SELECT scenario, method, family, n, seed, count(*) AS fits, count(CASE WHEN status <> 'ok' THEN 1 END) AS failed
    FROM found_fits
    GROUP BY scenario, method, family, n, seed
), recovered AS (
    SELECT
        scenario, method, n, seed, term_number,
        count(DISTINCT replication) AS fairly,
        count(DISTINCT CASE WHEN is_exact THEN replication END) AS strictly
    FROM recovery_matches
    GROUP BY scenario, method, n, seed, term_number
), by_seed AS (
    SELECT *, coalesce(CASE rule WHEN 'fair' THEN fairly ELSE strictly END, 0) / fits AS share
    FROM stored
    JOIN (SELECT DISTINCT scenario, term_number, term FROM recovery_truth) USING (scenario)
    LEFT JOIN recovered USING (scenario, method, n, seed, term_number)
    CROSS JOIN (VALUES ('fair'), ('strict')) AS rules(rule)
)
SELECT
    scenario, method, family, n, term_number, term, rule,
    avg(share) AS rate,
    CASE WHEN sum(fits) > 1 THEN
        sqrt(greatest(coalesce(var_samp(share), 0), avg(share) * (1 - avg(share)) * avg(1 / fits)) / count(*))
    END AS se,
    any_value(stray) AS stray,
    count(*) AS seeds,
    sum(fits)::BIGINT AS fits,
    sum(failed)::BIGINT AS failed
FROM by_seed JOIN stray_terms USING (scenario, method, n)
GROUP BY scenario, method, family, n, term_number, term, rule
