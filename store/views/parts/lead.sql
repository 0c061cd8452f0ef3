-- Aggregates of one size's methods: who is ahead, NULL without both families, and what a penalty gains.
CASE max(CASE family WHEN 'ml' THEN merit END) > max(CASE family WHEN 'regression' THEN merit END) + 1e-11
    WHEN true THEN 'ml' WHEN false THEN 'regression'
END AS leader,
round(
    max(CASE WHEN penalised THEN merit END)
        - max(CASE WHEN plain THEN merit END),
    11
) AS penalty_gain
