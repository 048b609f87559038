from .errors import InputError as InputError
from .errors import SbvizError as SbvizError
from .tables import Data as Data
