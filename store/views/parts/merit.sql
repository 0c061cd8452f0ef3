-- A `mean` on a scale where more is better. Rounding keeps the order of a sum from turning an exact tie into a lead.
round(CASE better WHEN 'higher' THEN mean WHEN 'lower' THEN -mean ELSE -abs(mean - ideal) END, 12)
