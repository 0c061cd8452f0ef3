-- The size between `n` and `next_n` at which a line in log n from $1 to $2 is zero.
(n * pow(next_n / n, least(greatest(($1) / nullif(($1) - ($2), 0), 0), 1)))
