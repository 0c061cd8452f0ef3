"""The queries that the SQL screen offers as a start."""


def peek(view: str) -> str:
    """Write a query for the first rows of a view."""
    return f"SELECT * FROM {view} LIMIT 1000"


EXAMPLES = {
    "Patterns": """\
SELECT catalog, measure, pattern, count(*) AS scenarios
FROM patterns
WHERE pattern IS NOT NULL
GROUP BY ALL ORDER BY ALL""",
    "One set of curves": """\
SELECT n, mean, method, se
FROM curves
WHERE scenario = (SELECT min(scenario) FROM scenarios)
  AND measure = 'accuracy'
ORDER BY method, n""",
    "Where ML last trails": """\
SELECT scenario, max(n) FILTER (leader = 'regression') AS last_behind, max(n) AS largest
FROM leads
WHERE measure = 'accuracy'
GROUP BY ALL ORDER BY last_behind NULLS FIRST, scenario""",
    "Lead by depth": """\
SELECT n, avg(ml - regression) AS ml_lead, 'depth ' || interaction_depth AS depth
FROM leads JOIN scenarios USING (scenario)
WHERE measure = 'accuracy'
GROUP BY ALL ORDER BY depth, n""",
    "Unlike the thesis": """\
SELECT scenario, measure, pattern, published_pattern, complete
FROM patterns
WHERE pattern <> published_pattern
ORDER BY ALL""",
    "Tuning choices": """\
SELECT method, n, params, count(*) AS fits
FROM replications
WHERE params <> '{}'
GROUP BY ALL ORDER BY fits DESC LIMIT 200""",
    "Time per fit": """\
SELECT n, avg(seconds) AS seconds, method
FROM replications
GROUP BY ALL ORDER BY method, n""",
}
