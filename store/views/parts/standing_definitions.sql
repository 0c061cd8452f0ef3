-- The rows of `definitions` whose request has not been withdrawn.
(
    SELECT d.* FROM definitions d
    ANTI JOIN withdrawals w ON w.scenario = d.scenario AND w.request = d.request AND w.run >= d.run
)
