"""An option means one thing in every command, and none that is given is passed over."""

import shlex

import pytest

import leaguecast as lc


@pytest.fixture(scope="module")
def afl(tmp_path_factory):
    path = tmp_path_factory.mktemp("names") / "afl.csv"
    lc.invent("afl", range(2023, 2026), unplayed=0.5).matches.frame.write_csv(path)
    return [path, "--league", "afl"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("simulate --model kalman --model arc-elo", "--model is given 2 times"),
        ("table --as-of=2025-05-01 --as-of 2025-06-01", "--as-of is given 2 times"),
        ("sogr --finals --no-finals", "--finals/--no-finals is given 2 times"),
        ("ratings --model vsrs --set k=0.1 --set k=0.2", "k two values"),
        ("ratings --history --detail best", "--history or --detail"),
        ("sogr --residuals --statistics", "--residuals or --statistics"),
        ("predict --scorelines 3 --distribution totals", "--scorelines or --distribution"),
        ("predict --scorelines 3 --line 0", "--line and --total are for"),
        ("sogr --from 2024-06-011", "is not a date"),
        ("backtest --from 2024-06-01", "2024-06-01 is a day"),
    ],
)
def test_nothing_given_is_dropped_in_silence(cli, afl, line, message):
    command, *options = shlex.split(line)
    result = cli(command, *afl, *options)
    assert result.code == 2
    assert message in result.err


def test_from_and_to_take_seasons_in_sogr_too(cli, afl):
    season = cli("sogr", *afl, "--season", 2024).out
    assert "2024-" in season
    assert cli("sogr", *afl, "--from", 2024, "--to", 2024).out == season
    assert cli("sogr", *afl, "--from", "2024-01-01", "--to", 2024).out == season


def test_market_is_always_a_betting_market(cli, afl):
    assert cli("backtest", *afl, "--market", "shin").code == 2
    assert cli("backtest", *afl, "--model", "vsrs", "--margin", "shin").code == 0


def test_each_blend_says_what_became_of_the_odds_that_a_cut_off_hides(cli, tmp_path):
    frame = lc.invent("afl", [2025], unplayed=0.5).matches.frame
    frame.with_columns(home_odds=1.9, away_odds=1.9).write_csv(tmp_path / "afl.csv")
    source = [tmp_path / "afl.csv", "--league", "afl", "--as-of", "2025-05-01"]
    assert "may be from after the cut-off" in cli("predict", *source, "--blend").out
    assert "Nothing is blended" in cli("simulate", *source, "--blend", "--runs", 100).err
    assert "1.90" in cli("prices", *source).out
