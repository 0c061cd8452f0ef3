-- The rows of `fits` that each study asked for, with the study's names for them.
(
    SELECT scenario, method, learner, family, fits.*
    FROM fits JOIN study_points p USING (data_key, method_key, n, seed)
    WHERE replication <= p.replications
)
