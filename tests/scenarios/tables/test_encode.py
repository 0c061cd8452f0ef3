import numpy as np
import pytest

from breakeven.scenarios.tables.encode import fixed_encoding, learn_encoding
from breakeven.scenarios.tables.model import Column

AGE = Column(name="age", kind="numeric")
SEX = Column(name="sex", kind="binary", levels=("f", "m"))
SITE = Column(name="site", kind="categorical", levels=tuple("abcde"))
nan = np.nan


def test_gaps_are_filled_from_the_training_rows():
    encoding = learn_encoding(np.array([[10, 1], [20, 1], [90, 0], [nan, nan]]), [AGE, SEX])
    test = np.array([[nan, nan], [500, 0]])
    assert encoding.apply(test).tolist() == [[20, 1], [500, 0]]
    assert encoding.names == ("age", "sex=m")
    assert np.isnan(test[0]).all()


def test_rare_and_unseen_levels_share_an_indicator():
    encoding = learn_encoding(np.array([[0.0] * 3 + [1] * 5 + [2, 2, 3]]).T, [SITE])
    assert encoding.names == ("site=a", "site=(rare)")
    assert encoding.apply(np.array([[0, 1, 2, 4, nan]]).T).tolist() == [[1, 0], [0, 0], [0, 1], [0, 1], [0, 0]]


def test_with_too_few_rare_rows_they_count_as_the_reference():
    encoding = learn_encoding(np.array([[0.0] * 3 + [1] * 5 + [2]]).T, [SITE])
    assert encoding.apply(np.array([[0.0, 2, 4]]).T).tolist() == [[1], [0], [0]]


def test_columns_with_no_training_values_are_zero():
    encoding = learn_encoding(np.full((4, 3), nan), [AGE, SEX, SITE])
    assert encoding.apply(np.array([[50, 1, 3], [nan, nan, nan]])).tolist() == [[0, 0, 0]] * 2


def test_the_fixed_encoding_drops_the_first_level():
    encoding = fixed_encoding([SITE, AGE])
    assert encoding.names == ("site=b", "site=c", "site=d", "site=e", "age")
    assert encoding.apply(np.array([[0.0, 40], [4, 50]])).tolist() == [[0, 0, 0, 0, 40], [0, 0, 0, 1, 50]]
    assert encoding.is_indicator.tolist() == [True] * 4 + [False]
    with pytest.raises(ValueError, match="bmi"):
        fixed_encoding([Column(name="bmi", kind="numeric", missing=1)])
