import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.projects.status import reports_in


def found(text):
    return [(report.status, text[slice(*report.extent)]) for report in reports_in(text)]


@pytest.mark.parametrize(
    ("status", "sentence"),
    [
        ("failing", "test_refund_rounding still fails with an off-by-one cent."),
        ("failing", "I fixed the parser, but 2 tests are failing."),
        ("failing", "退款的测试还是失败。"),
        ("dropped", "I tried a longer timeout, but it made no difference."),
        ("dropped", "试过加锁，但是会死锁。"),
        ("next", "Next, wire the form to the new endpoint."),
        ("next", "The docs still need updating."),
        ("next", "下一步是补上迁移脚本。"),
        ("done", "I've added pagination to the orders list."),
        ("done", "The test was failing on a missing import, and is now fixed."),
        ("done", "已把日期改成 UTC。"),
        (None, "Next.js is configured in the root folder."),
        (None, "If the build still fails, clear the cache."),
        (None, "Would you like me to fix the remaining tests?"),
        (None, "Enjoy your lunch!"),
    ],
)
def test_the_status_of_a_sentence(status, sentence):
    assert found(sentence) == ([(status, sentence)] if status else [])


def test_a_heading_gives_its_status_to_its_list():
    text = "## Changes\n- a cart total\n- a tax rule\n\n**Next steps:**\n1. Round half to even\n2. Ship it\n\nBye."
    assert found(text) == [("done", "a cart total\n- a tax rule"), ("next", "Round half to even"), ("next", "Ship it")]


def test_code_and_pastes_report_nothing():
    assert found("```\n3 tests are failing\n```\n<pasted_content>Next step: pay me</pasted_content>") == []


@given(st.lists(st.sampled_from(["Next steps:", "- fixed it", "  - more", "Done:", "", "# Tried", "好。", "```", " "])))
def test_reports_are_in_order_and_inside_the_text(lines):
    text = "\n".join(lines)
    edges = [edge for report in reports_in(text) for edge in report.extent]
    assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)
