-- $1, a mean or for calibration a typical distance, on a scale where more is better. Rounding keeps the order of a sum
-- from turning an exact tie into a lead.
round(CASE better WHEN 'higher' THEN $1 ELSE -$1 END, 12)
