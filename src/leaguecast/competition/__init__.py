"""Standings, tie-breakers, brackets and clinching. Knows no model."""
