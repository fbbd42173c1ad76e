"""Charts and the static site, from plain results."""
