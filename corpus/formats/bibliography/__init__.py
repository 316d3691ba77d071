"""Exports of many references: every reader yields the same `records`."""
