-- The rows of $1, with z_$2 and t_$2: the normal and t quantiles that leave 2.5% / $3 in the upper tail, on `df`
-- degrees of freedom (4 or more). DuckDB has neither. The normal is Odeh and Evans (1974), algorithm AS 70, and the t is
-- Hill (1970), algorithm 396, whose letters these are.
SELECT * EXCLUDE (_p, _a, _b, _c, _d, _x, _y), -_x AS z_$2, sqrt(df * CASE
    WHEN _y > 0.05 + _a THEN exp(_a * pow(_x * (1 + (
        (((0.4 * _x * _x + 6.3) * _x * _x + 36) * _x * _x + 94.5) / (
            (((0.05 * _d * _x - 5) * _x - 7) * _x - 2) * _x + _b + _c
                + CASE WHEN df < 5 THEN 0.3 * (df - 4.5) * (_x + 0.6) ELSE 0 END
        ) - _x * _x - 3
    ) / _b), 2)) - 1
    ELSE ((1 / (((df + 6) / (df * _y) - 0.089 * _d - 0.822) * (df + 2) * 3) + 0.5 / (df + 4)) * _y - 1)
        * (df + 1) / (df + 2) + 1 / _y
END) AS t_$2
FROM (
    SELECT * EXCLUDE (_w), pow(2 * _p * _d, 2 / df) AS _y,
        ((((0.453642210148e-4 * _w + 0.0204231210245) * _w + 0.342242088547) * _w + 1) * _w + 0.322232431088)
            / ((((0.0038560700634 * _w + 0.10353775285) * _w + 0.531103462366) * _w + 0.588581570495) * _w
                + 0.099348462606) - _w AS _x
    FROM (
        SELECT *, sqrt(-2 * ln(_p)) AS _w, ((94.5 / (_b + _c) - 3) / _b + 1) * sqrt(_a * pi() / 2) * df AS _d
        FROM (
            SELECT *, ((20700 * _a / _b - 98) * _a - 16) * _a + 96.36 AS _c
            FROM (SELECT *, 0.025::DOUBLE / ($3) AS _p, 1 / (df - 0.5) AS _a, 48 * pow(df - 0.5, 2) AS _b FROM $1)
        )
    )
)
