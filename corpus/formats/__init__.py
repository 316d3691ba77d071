"""Readers of papers and bibliographies."""

from .recognition import BIBLIOGRAPHIES, sniff
from .registry import read_files

__all__ = ["BIBLIOGRAPHIES", "read_files", "sniff"]
