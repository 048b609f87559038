from .errors import InputError as InputError
from .errors import SbvizError as SbvizError
from .gp.settings import Settings as Settings
from .runs import Run as Run
from .runs import vary as vary
from .tables import Data as Data
from .tables import load_dataset as load_dataset
from .tables import read_table as read_table
