-- The median `distance` of some fits, over the window $1 if one is given. A fit without a distance is the farthest of
-- all, so the median is NULL unless most fits have one.
CASE WHEN 2 * count(distance) $1 > count(*) $1 THEN median(coalesce(distance, 1e300)) $1 END
