-- How far a fit's value $1 of a calibration measure is from $2. A failed fit has no distance, although it is scored as
-- the null model, and nor has an undefined value. Rounding puts 0.9 and 1.1 equally far from 1.
CASE WHEN status = 'ok' THEN round(abs($1 - $2), 12) END
