import numpy as np
import pytest

from sbviz import CGM, DMS, InputError, Pinball
from sbviz.bayes.priors import as_prior
from tests.bayes import exact

SHAPES = {
    CGM(0.9, 1): lambda tree: exact.cgm(tree, 0.9, 1),
    DMS(3): lambda tree: exact.dms(tree, 3),
    Pinball(3, 0.1): lambda tree: exact.pinball(tree, 3, 0.1),
}


def shapes(leaves):
    if leaves == 1:
        return [("leaf", (0,))]
    sides = ((shapes(left), shapes(leaves - left)) for left in range(1, leaves))
    return [(0, 0, left, right) for lefts, rights in sides for left in lefts for right in rights]


@pytest.mark.parametrize("prior", SHAPES, ids=lambda prior: prior.name)
def test_the_law_of_size_sums_the_shapes_and_samples_follow_both_laws(prior):
    sizes, heights = prior.size_law(), prior.height_law()
    assert sizes[1:7] == pytest.approx([sum(map(SHAPES[prior], shapes(n))) for n in range(1, 7)])
    assert (sizes.sum(), heights.sum()) == pytest.approx((1, 1))
    trees = prior.sample(1500)
    for law, values in (
        (sizes, [len(t.leaves) for t in trees]),
        (heights, [t.height for t in trees]),
    ):
        error = np.std(values) / np.sqrt(len(values))
        assert np.mean(values) == pytest.approx(law @ np.arange(len(law)), abs=4 * error)


@pytest.mark.parametrize("prior", [CGM(), DMS(), Pinball(), Pinball(p=None)])
@pytest.mark.parametrize("mean", [1.5, 20])
def test_a_prior_can_be_matched_to_a_size(prior, mean):
    matched = prior.with_mean_leaves(mean)
    assert matched.size_law() @ np.arange(201) == pytest.approx(mean, rel=1e-3)


@pytest.mark.parametrize(
    ("prior", "cause"),
    [
        ("pinbal", "'pinball'"),
        ({"name": "cgm", "alpha": 2}, "alpha"),
        ({"name": "dms", "p": 1}, "p"),
    ],
)
def test_a_bad_prior_is_named(prior, cause):
    with pytest.raises(InputError, match=cause):
        as_prior(prior)
