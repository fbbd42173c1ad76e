"""Season labels, such as `2025` and `2025-26`."""

import re


def first_year(label: str) -> int | None:
    """The year in which a season starts, if its label says."""
    found = re.search(r"(?<!\d)(1[89]\d\d|2\d\d\d)(?!\d)", label)
    return int(found[1]) if found else None
