"""Blocks of runs, in which a sampler meets a competition."""
