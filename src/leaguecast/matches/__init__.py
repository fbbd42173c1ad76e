"""The validated match table, and reading files and feeds into it."""
