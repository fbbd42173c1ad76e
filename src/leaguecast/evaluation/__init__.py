"""Scores, walk-forward backtests, calibration and tuning."""
