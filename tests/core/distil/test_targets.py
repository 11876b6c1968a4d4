"""The held-back third. A failure here is fixed with new labelled messages, never by reading these."""

import pytest

from tests.core.distil import labelled


@pytest.fixture(params=["wording alone", "with the encoder"])
def either_way(request):
    if request.param == "with the encoder":
        request.getfixturevalue("encoder_on")


def test_facts_are_kept_and_junk_is_not(either_way, library):
    facts, junk = labelled.shares_kept(library, labelled.messages(held_back=True))
    assert facts >= 0.9
    assert junk <= 0.08


@pytest.mark.parametrize(("label", "least", "most"), [("changed", 0.8, 1), ("compatible", 0, 0.05)])
def test_only_changed_facts_are_superseded(call, label, least, most):
    superseded = [outdated for _, _, outdated in labelled.say_pairs(call, label, held_back=True)]
    assert len(superseded) >= 60
    assert least <= sum(superseded) / len(superseded) <= most
