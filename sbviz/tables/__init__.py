"""Users' tables and the data sets."""

from sbviz.tables.columns import input_matrix
from sbviz.tables.data import TEST_SHARE, Data

__all__ = ["TEST_SHARE", "Data", "input_matrix"]
