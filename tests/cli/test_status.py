import sys
import time

import pytest

from leaguecast.cli import status
from leaguecast.cli.output import tell

ERASE_LINE, SHOW_CURSOR = "\x1b[2K", "\x1b[?25h"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(status, "PATIENCE_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")


def test_slow_work_shows_a_bar_that_says_why_and_leaves_no_trace(impatient, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)

    def wait_for(text):
        deadline = time.monotonic() + 10
        while text not in capsys.readouterr().err:
            assert time.monotonic() < deadline, text
            time.sleep(0.01)

    with status.showing_status():
        wait_for("Working")
        status.explain_wait("Compiling")
        wait_for("Compiling")
        status.progress("Simulating")(25_000, 100_000)
        wait_for("25%")
        status.progress("Simulating")(100_000, 100_000)
        wait_for("Working")
        tell("A notice.")
    before, _, after = capsys.readouterr().err.partition("A notice.\n")
    assert before.endswith(ERASE_LINE)
    assert after.endswith(ERASE_LINE)
    assert SHOW_CURSOR in after


def test_a_log_gets_no_status(impatient, capsys):
    with status.showing_status():
        time.sleep(0.05)
    assert capsys.readouterr().err == ""
