"""The methods. Each is one file and one line here."""

from engine.methods import knn, logistic, null, penalised, random_forest
from engine.methods.contract import Method

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        null.METHOD,
        logistic.METHOD,
        penalised.LASSO,
        knn.METHOD,
        random_forest.METHOD,
    )
}
