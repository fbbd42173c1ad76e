"""The model protocol, score distributions and the methods. Knows no ladder."""
