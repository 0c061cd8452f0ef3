"""The methods. Each is one file and one line here."""

from breakeven.engine.methods import (
    c_logic,
    cart,
    ctree,
    estimator,
    gbm,
    hybrid,
    knn,
    logistic,
    neural_net,
    null,
    penalised,
    random_forest,
    splines,
    svm,
    xgboost,
)
from breakeven.engine.methods.contract import Method

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        null.METHOD,
        logistic.LOGISTIC,
        logistic.FIRTH,
        penalised.LASSO,
        penalised.RIDGE,
        penalised.ELASTIC_NET,
        splines.METHOD,
        knn.METHOD,
        random_forest.METHOD,
        gbm.METHOD,
        xgboost.METHOD,
        svm.LINEAR,
        svm.POLYNOMIAL,
        svm.RADIAL,
        neural_net.METHOD,
        hybrid.METHOD,
        cart.METHOD,
        ctree.METHOD,
        c_logic.METHOD,
    )
}
LEARNERS = METHODS | {estimator.METHOD.name: estimator.METHOD}  # all that can stand behind a method's name
