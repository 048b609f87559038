"""Significance against exact answers, the tables' forms, and the bands of the curves."""

import numpy as np
import pytest
from scipy.stats import wilcoxon

from sbviz.study.bands import band
from sbviz.study.significance import seeds_needed
from tests.study.examples import made_up


def ladder(algorithms, seeds):
    """Seeds differ far more than algorithms do, so only a paired test can tell those apart."""
    by_seed = 10.0 * np.arange(1, seeds + 1)
    return {name: by_seed * (1 + step / 100) for step, name in enumerate(algorithms)}


def test_p_values_are_exact_and_corrected_for_the_pairs():
    table = made_up(ladder("abc", 8)).table()
    assert list(table.tests["p"]) == pytest.approx([2 / 2**8] * 3)
    assert list(table.tests["p_corrected"]) == pytest.approx([6 / 2**8] * 3)
    assert table.best.loc["data"].to_dict() == {"a": True, "b": False, "c": False}
    assert list(table.medians.loc["data"]) == pytest.approx([45, 45.45, 45.9])


@pytest.mark.parametrize("seeds", [3, 6, 9, 30])
def test_tied_differences_get_the_p_values_of_scipy(seeds):
    first, second = np.random.default_rng(seeds).integers([[1], [2]], [[5], [6]], (2, seeds))
    tests = made_up({"a": first, "b": second}).table().tests
    assert tests["p"][0] == pytest.approx(wilcoxon(first, second).pvalue)


@pytest.mark.parametrize("algorithms", ["ab", "abc", "abcdefg"])
def test_the_caption_says_when_seeds_are_too_few(algorithms):
    needed = seeds_needed(len(algorithms), 0.05)
    few, enough = (made_up(ladder(algorithms, seeds)).table() for seeds in (needed - 1, needed))
    assert not few.best.any(axis=None)
    assert "Times best" not in few.to_markdown()
    assert f"fewer than {needed} seeds" in few.caption
    assert enough.best.sum(axis=None) == 1
    assert "fewer" not in enough.caption


def test_only_the_chosen_algorithms_compete():
    table = made_up(ladder("abc", 6)).table(algorithms=["c", "b"])
    assert list(table.best.loc["data"].items()) == [("c", False), ("b", True)]


def test_rounding_ties_and_infinite_errors_lose():
    errors = {"exact": [0] * 9, "rounded": [1e-28] * 9, "wild": [np.inf] * 9, "too": [np.inf] * 9}
    table = made_up(errors).table()
    assert list(table.best.loc["data"]) == [True, True, False, False]
    assert table.tests["p"].iloc[-1] == 1
    assert table.to_frame().loc["data", "wild"] == "inf"


def test_missing_runs_leave_the_rest_paired():
    errors = ladder("ab", 12)
    table = made_up({"a": errors["a"], "b": errors["b"][:7], "none": []}).table()
    assert table.tests[["seeds", "better"]].to_numpy().tolist() == [[7, "a"]]
    assert table.to_frame().loc["data", "none"] == "n/a"
    assert "7 to 12 seeds" in table.caption


def test_each_form_marks_the_best_and_keeps_names_as_text():
    table = made_up(ladder(["<i>|", r"a_b 5% \x"], 6), dataset="[*]").table()
    assert list(table.to_frame().iloc[0]) == ["35.0*", "35.4"]
    header, _, row, *_ = (" ".join(line.split()) for line in table.to_markdown().splitlines())
    assert header == r"| Data set | \<i\>\| | a_b 5% \\x |"
    assert row == r"| \[\*\] | **35.0** | 35.4 |"
    assert r"a\_b 5\% \textbackslash{}x \\" in table.to_latex()
    assert r"{[}{*}{]} & \underline{35.0} & 35.4 \\" in table.to_latex()
    assert "<th>&lt;i&gt;|</th>" in table.to_html()


def test_a_band_holds_each_runs_latest_value():
    def curve(seconds, errors):
        return np.column_stack([range(len(seconds)), seconds, errors, errors, errors])

    curves = [curve([0, 40], [9, 1]), curve([0, 50, 100], [7, 5, 3]), curve([0, 60], [np.inf, 2])]
    by_time = band(curves, "train_nmse", "seconds")
    assert list(by_time.median[[0, 39, 40, 50, 60, 100]]) == [9, 9, 7, 5, 2, 2]
    assert (by_time.low[-1], by_time.high[-1]) == (1.5, 2.5)
    by_generation = band(curves, "train_nmse", "generation")
    assert (list(by_generation.at), list(by_generation.median)) == ([0, 1, 2], [9, 2, 2])
