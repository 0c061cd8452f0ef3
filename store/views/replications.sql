-- One row per fit. A failed fit is scored as the null model.
--
-- scenario: the scenario's name
-- method: the method's name
-- family: regression, ml or baseline
-- seed: the population's seed
-- n: training size
-- replication: the training sample's number within the seed, from 1
-- status: ok, or how it failed: error or crashed
-- cause: why it failed
-- notes: remarks on a successful fit, such as separation
-- seconds: CPU time for tuning, fitting and predicting
-- params: the hyperparameters that tuning chose, as JSON
-- redraws: samples thrown away first because they lacked a class
-- accuracy: share of the test set labelled correctly
-- sensitivity: share of its cases labelled positive
-- specificity: share of its controls labelled negative
-- run: the run that made it, in the table `runs`
SELECT
    scenario, method, family, seed, n, replication, status, cause, notes, seconds, params, redraws,
    accuracy, sensitivity, specificity, run
FROM fits JOIN scenario_methods USING (data_key, method_key)
