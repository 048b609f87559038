"""Judge and edit a finished model. The inspector and the model report draw what this computes."""

from sbviz.inspection.assessment import Assessment
from sbviz.inspection.editing import Editor
from sbviz.inspection.subject import Rows, Subject, subject_of

__all__ = ["Assessment", "Editor", "Rows", "Subject", "subject_of"]
