-- A fit is calibrated if it is at most this far from the ideal: a slope from 0.9 to 1.1.
0.1
