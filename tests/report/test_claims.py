"""Each sentence about a team is read back, and checked against seasons played with another seed."""

import re
from pathlib import Path

import polars as pl
import pytest

import leaguecast as lc
from leaguecast.charts.wording import chance
from leaguecast.site.content import SiteContent
from leaguecast.site.stakes import cheers, claim, matches_that_matter

RUNS = 2000
PRESETS = sorted(path.stem for path in Path(lc.__file__).parent.glob("leagues/presets/*.toml"))
NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


def number(word):
    return NUMBERS.index(word.lower()) if word.isalpha() else float(word)


def is_near(p, other, runs):
    mean = (p + other) / 2
    return abs(p - other) <= 4.5 * (2 * mean * (1 - mean) / runs) ** 0.5 + 3 / runs


def total_in_words(site, team, text):
    """The total that a reader would work out from the sentence and the table."""
    now = site.standings[team][site.words.tally]
    fixtures = site.season.competition.regular.frame
    left = len(fixtures.filter((pl.col("home") == team) | (pl.col("away") == team)))
    if found := re.search(r"nding the [\w ]+ on ([\d.]+) ", text):
        return float(found[1])
    assert not site.has_phase_to_come
    count = re.search(r"(?:the last|from their) (\w+)", text)[1]
    assert left == (1 if count == "match" else number(count))
    if found := re.search(r"([\w.]+) (?:wins?|points?) from", text):
        return now + number(found[1])
    points = site.season.competition.record.rules.points
    each = points.draw if "rawing" in text else points.win
    return now + left * (each if site.words.tally == "points" else 1)


def check_claim(site, other, team):
    text, evidence = claim(site, team)
    assert re.findall(r"[<>]?\d+%", text) == [chance(each.p) for each in evidence], text
    for p, outcome, total, place in evidence:
        runs = other.runs
        if place:
            true = other.group_positions.filter(team=team, position=place)["probability"].item()
            assert re.search(rf"finish is {place}\D", text)
        elif total is None:
            true = other.outcomes.filter(team=team)[outcome].item()
            assert site.outcomes[outcome].phrase in text
        else:
            assert total == total_in_words(site, team, text), text
            assert (p < evidence[0].p) == site.outcomes[outcome].unwanted, text
            on_total = other.needed(outcome, team=team).filter(**{site.words.tally: total})
            share, true = (
                on_total.select("share", "probability").rows()[0] if len(on_total) else (0, p)
            )
            runs = max(runs * share, 1)
        assert is_near(p, true, runs), (team, text, true)
    if "have won" in text:
        assert other.outcomes.filter(team=team)["champion"].item() == 1
    if "out of the running" in text:
        wanted = [name for name, each in site.outcomes.items() if not each.unwanted]
        assert not any(other.outcomes.filter(team=team).select(wanted).row(0))


def check_swings(site, other):
    for _, swing in matches_that_matter(site):
        name, (date, home, away, _) = swing.now.outcome.name, swing.match.key
        true = other.swings(name).filter(date=date, home=home, away=away, team=swing.team)
        for result, p in swing.after.items():
            runs = max(other.runs * getattr(swing.match, f"p_{result}"), 1)
            assert is_near(p, true[f"if_{result}"][0], runs), (swing.team, name, result)
            if swing.texts[result] in ("Yes", "No"):
                assert true[f"if_{result}"][0] == (swing.texts[result] == "Yes")
        for own in cheers(site, swing.team, name):
            assert not own.is_own or own.hope.startswith(swing.team)


def check_every_club(matches, runs=RUNS):
    fitted = lc.fit(matches)
    season = lc.simulate(fitted, runs, focus=lc.focus(matches), workers=1)
    other = lc.simulate(
        fitted, runs, 1, season=season.competition, focus=season.focus, proofs=False, workers=1
    )
    site = SiteContent(season, lc.Edition())
    for team in season.teams:
        check_claim(site, other, team)
    check_swings(site, other)
    return site


@pytest.mark.filterwarnings("ignore::leaguecast.LeaguecastWarning")
@pytest.mark.parametrize("preset", PRESETS)
def test_every_club_s_sentence_is_true_through_a_season(preset):
    matches = lc.invent(preset, [2022 if preset == "world-cup" else 2025]).matches
    dates = matches.frame.filter(stage="regular")["date"]
    for share in (0.35, 0.7, 0.95):
        check_every_club(matches.before(dates[int(share * len(dates))]))


def test_a_club_that_is_likely_to_go_down_is_given_a_total_that_would_save_it():
    site = check_every_club(lc.invent("epl", [2024, 2025], unplayed=0.3).matches, 20_000)
    in_danger = [team for team, own in site.chances.items() if 0.5 < own["relegated"].p < 0.95]
    assert in_danger
    for team in in_danger:
        now, then = claim(site, team).evidence
        assert now.outcome == "relegated" and then.p <= 0.25


def test_clubs_on_the_edge_of_the_finals_hear_of_the_finals(real):
    site = check_every_club(real("afl").since(2023).before("2025-06-01"), 4000)
    on_the_edge = [team for team, own in site.chances.items() if 0.2 < own["finals"].p < 0.8]
    assert len(on_the_edge) > 2
    assert {claim(site, team).evidence[0].outcome for team in on_the_edge} == {"finals"}


def test_nobody_is_told_to_aim_for_play_offs_that_they_could_finish_above():
    site = check_every_club(lc.invent("championship", [2024, 2025], unplayed=0.9).matches)
    for team, own in site.chances.items():
        assert own["automatic_promotion"].p < 0.05 or "play-off" not in claim(site, team).text


def test_a_league_says_which_outcome_matters(tmp_path):
    (file := tmp_path / "league.toml").write_text(
        'extends = "epl"\n[rules.outcomes]\n'
        'top_half = { places = [1, 10], importance = 50, phrase = "the bonus" }\n'
    )
    site = check_every_club(lc.invent(file, [2025], unplayed=0.5).matches)
    for team, own in site.chances.items():
        if own["top_half"].doubt > 0.05:
            assert "their chance of the bonus" in claim(site, team).text
