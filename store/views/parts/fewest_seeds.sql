-- Below this many seeds there is no interval and no verdict.
5
