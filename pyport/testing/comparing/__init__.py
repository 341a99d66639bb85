"""`assert_same`: whether a value of Python's is R's, and if not, where and why."""
