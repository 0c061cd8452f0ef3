-- A bound on one pair's advantage, $1 standard errors from the estimate. For a measure with an ideal, let r and m be
-- the two means less the ideal. Then |r| - |m| = max(min(r - m, r + m), min(m - r, -r - m)), which rises with each of
-- four paired means, so bounding them bounds it, even where a mean is at the ideal.
CASE better
    WHEN 'higher' THEN gap + ($1) * gap_se
    WHEN 'lower' THEN -gap + ($1) * gap_se
    ELSE greatest(
        least(-gap + ($1) * gap_se, total + ($1) * total_se),
        least(gap + ($1) * gap_se, -total + ($1) * total_se)
    )
END
