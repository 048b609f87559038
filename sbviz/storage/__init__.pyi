from .atomic import writable_path as writable_path
from .atomic import write_atomically as write_atomically
from .files import load as load
from .files import save as save
