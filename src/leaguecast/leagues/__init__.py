"""A league's rules as data."""
