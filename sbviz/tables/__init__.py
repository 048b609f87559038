"""Users' tables and the data sets."""

from sbviz.tables.columns import input_matrix
from sbviz.tables.data import TEST_SHARE, Data
from sbviz.tables.datasets import DATASETS, load_dataset
from sbviz.tables.kinds import TableWarning
from sbviz.tables.reading import read_frame
from sbviz.tables.selecting import Selection, Table, read_table

__all__ = [
    "DATASETS",
    "TEST_SHARE",
    "Data",
    "Selection",
    "Table",
    "TableWarning",
    "input_matrix",
    "load_dataset",
    "read_frame",
    "read_table",
]
