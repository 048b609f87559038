"""Saved models and runs."""

from sbviz.storage.atomic import writable_path, write_atomically
from sbviz.storage.files import load, save

__all__ = ["load", "save", "writable_path", "write_atomically"]
