"""Exports of many references: `bibtex`, `csl` and `tagged` each yield the same `records`."""
