-- One row per scenario: the smallest design that holds all that was asked for under its name.
--
-- scenario: the scenario's name
-- methods: its methods
-- sizes: its training sizes
-- seeds: its seeds
-- replications: the most replications that any seed has
SELECT
    scenario,
    list_sort(list(DISTINCT method)) AS methods,
    list_sort(list_distinct(flatten(list(sizes)))) AS sizes,
    list_sort(list_distinct(flatten(list(seeds)))) AS seeds,
    max(replications) AS replications
FROM study_grids
GROUP BY scenario
