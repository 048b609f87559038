from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import sbviz
from sbviz.course.exercise import all_exercises

# Worked out from the notebooks' text, without the engine.
ON_PAPER = {
    "tree-size": 7,
    "semantics": [0, -1, 0, 3],
    "a-and-b": (10, 3),
    "scaled-nmse": 8.99,
    "undo-minus": [5, 1, 8, 21],
    "undo-times": np.array([-5, 1, 4, 7]),
    "undo-scaling": ["3", "1", "−4"],
    "special-rows": [3, "Anything works", "impossible", -4],
    "denominator": [1.33, 0, "impossible"],
    "plain-winner": "x^2",
    "scaled-winner": "10+x",
    "slide-and-stretch": [-32, 3],
    "offspring-size": 13,
    "improving-nodes": 2,
    "cost-of-a-miss": [0.01, 1, 4, 9],
    "tidy-scalings": [7, 8],
}


@pytest.mark.parametrize("name", ON_PAPER)
def test_the_answer_from_paper_is_right_and_each_known_mistake_is_explained(name):
    assert sbviz.check(name, ON_PAPER[name])
    assert not sbviz.check(name, 77)
    for wrong, cause in all_exercises()[name].mistakes:
        assert cause in repr(sbviz.check(name, wrong))


def test_other_words_for_the_special_rows_are_understood():
    assert sbviz.check("special-rows", [3, "Any", "none", -4])
    assert not sbviz.check("special-rows", [3, "none", "any", -4])


def test_answers_about_the_learners_own_results():
    errors = {"rdo": (60, 70), "rdo+ls": (12, 13), "rdo+xls": (15, 16), "rdo+ls+xls": (14, 17)}
    results = pd.DataFrame(
        {
            "algorithm": name,
            "seed": seed,
            "train_nmse": error,
            "test_nmse": error,
            "nodes": 99 - error,
        }
        for name, pair in errors.items()
        for seed, error in enumerate(pair)
    )
    front = pd.DataFrame({"nodes": [5, 7, 9, 11], "validation_nmse": [9, 2.5, 2, 3]})
    gaps = pd.DataFrame({"train_nmse": [10, 12], "test_nmse": [40, 14]})
    formula = sbviz.parse("14 + 0.2*t*f + h", ["t", "f", "h"])
    for name, right, wrong, context in (
        ("better-scaling", "rdo+ls", "rdo+xls", results),
        ("price-of-scaling", "Larger", "smaller", results),
        ("paired-wins", 1, 2, results),
        ("smallest-good-model", 7, 9, front),
        ("overfitting-gap", [30, 2], [40, 14], gaps),
        ("chosen-size", 2, 3, SimpleNamespace(front_=front, n_nodes_=7)),
        ("predict-by-hand", 39, 38, formula),
    ):
        assert sbviz.check(name, right, context)
        assert not sbviz.check(name, wrong, context)


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("semantics", [0, -1, ..., ...], "in place of the dots"),
        ("semantics", [0, 1, 0, 3], "value 2; the rest is right"),
        ("semantics", [0, -1, 0], "a list of 4 values"),
        ("semantics", {"a": 1}, "a list of 4 values"),
        ("plain-winner", "x**", "^"),
    ],
)
def test_feedback_says_what_is_amiss(name, answer, said):
    feedback = sbviz.check(name, answer)
    assert not feedback
    assert said in repr(feedback)


def test_the_answer_is_offered_only_after_an_attempt_and_text_stays_text():
    assert "Show the answer" not in sbviz.check("plain-winner", ...)._repr_html_()
    html = sbviz.check("plain-winner", "<img src=x>")._repr_html_()
    assert "Show the answer" in html
    assert "<img" not in html


def test_a_mistyped_exercise_gets_a_suggestion():
    with pytest.raises(sbviz.InputError, match="Did you mean 'semantics'"):
        sbviz.check("semantic", 1)
