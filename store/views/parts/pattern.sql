-- An aggregate of one race's sizes, each with its `leader` and `penalty_gain`: the label of Verlare (2024).
CASE
    WHEN count(*) < 2 THEN NULL
    WHEN min(leader) = max(leader) THEN CASE min(leader) WHEN 'ml' THEN 'A' ELSE 'B' END
    WHEN arg_max(leader, n) = 'ml' THEN CASE arg_min(leader, n) WHEN 'ml' THEN 'D' ELSE 'F' END
    WHEN 100 * count(*) FILTER (WHERE penalty_gain > 0.02) > 55 * count(*) THEN 'C'
    ELSE CASE arg_min(leader, n) WHEN 'ml' THEN 'E' ELSE 'G' END
END
