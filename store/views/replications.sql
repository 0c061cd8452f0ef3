-- One row per fit of a study. A failed fit is scored as the null model. A measure is NULL where it is undefined, as
-- the calibration slope is if the risks are constant or separate the classes, and in fits that are older than the measure.
--
-- scenario: the scenario's name
-- method: the method's name
-- family: regression, ml or baseline
-- seed: the population's seed
-- n: training size
-- replication: the training sample's number within the seed, from 1
-- status: ok, or how it failed: error, timeout, memory or crashed
-- cause: why it failed
-- notes: remarks on a successful fit, such as separation
-- seconds: CPU time for tuning, fitting and predicting
-- params: the hyperparameters that tuning chose, as JSON
-- redraws: samples thrown away first because they lacked a class
-- {measure_meanings}
-- run: the run that made it, in the table `runs`
SELECT
    scenario, method, family, seed, n, replication, status, cause, notes, seconds, params, redraws,
    {measure_columns},
    run
FROM {study_fits}
