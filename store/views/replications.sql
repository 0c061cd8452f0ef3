-- One row per fit of a study. A failed fit is scored as the null model.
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
-- accuracy: share of the test set labelled correctly
-- sensitivity: share of its cases labelled positive
-- specificity: share of its controls labelled negative
-- auc: the chance that a case has a higher risk than a control, ties counting half
-- brier: mean squared difference between outcome and risk
-- log_loss: mean negative log likelihood
-- calibration_slope: slope of the outcome's logit on the risk's; NULL if the risks are constant or separate the classes
-- calibration_intercept: intercept of that line with the slope held at 1
-- net_benefit: true positives less false positives weighted by the threshold's odds, per row
-- run: the run that made it, in the table `runs`
SELECT
    scenario, method, family, seed, n, replication, status, cause, notes, seconds, params, redraws,
    accuracy, sensitivity, specificity, auc, brier, log_loss, calibration_slope, calibration_intercept, net_benefit,
    run
FROM {study_fits}
