-- One row per method and size in a scenario with true terms: how much the method guesses. A fit's stray terms are those
-- left when each true term that it recovers under the fair rule has been credited with one. Means are over seed means.
--
-- scenario: the scenario's name
-- method: the method's name
-- n: training size
-- terms: mean number of terms in a fit; a failed fit has none
-- stray: mean number of stray terms in a fit
WITH credited AS (
    SELECT
        scenario, method, seed, n, replication,
        least(count(DISTINCT term_number), count(DISTINCT found)) AS credited
    FROM recovery_matches
    GROUP BY scenario, method, seed, n, replication
), by_seed AS (
    SELECT scenario, method, n, avg(coalesce(len(terms), 0)) AS terms, avg(coalesce(credited, 0)) AS credited
    FROM found_fits LEFT JOIN credited USING (scenario, method, seed, n, replication)
    WHERE scenario IN (SELECT scenario FROM recovery_truth)
    GROUP BY scenario, method, n, seed
)
SELECT scenario, method, n, avg(terms) AS terms, avg(terms - credited) AS stray
FROM by_seed
GROUP BY scenario, method, n
