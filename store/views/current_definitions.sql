-- The latest row of the table `definitions` for each scenario. The other views build on it.
SELECT * FROM definitions
QUALIFY row_number() OVER (PARTITION BY scenario ORDER BY revision DESC, run DESC) = 1
