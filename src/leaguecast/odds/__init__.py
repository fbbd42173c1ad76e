"""Plain odds: the chances that they imply, and how a bet on a line is settled."""
