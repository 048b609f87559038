"""Notebook widgets. They show figures and pass on clicks, and do no arithmetic."""
