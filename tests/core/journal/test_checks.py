import pytest

from core.hosts.coding.tool_calls import Outcome, finished


def failed(line, output, exit_code=0):
    found = finished("t", 0, {}, {"command": line}, Outcome(True, exit_code, output))
    return next((each.work.commands[0].failed for each in found), None)


@pytest.mark.parametrize(
    "line", ["pytest 2>&1 | tail -20", "cd x && npm test || true", "make check >log 2>&1; tail log"]
)
@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        ("FAILED tests/test_a.py::test_b\n1 failed, 12 passed in 0.4s", True),
        ("Tests: \x1b[31m2 failed\x1b[0m, 3 passed, 5 total", True),
        ("test result: FAILED. 3 passed; 1 failed; 0 ignored", True),
        ("ok  \tshop/a\t0.1s\nFAIL\tshop/b\t0.2s", True),
        ("Found 3 errors in 1 file", True),
        ("make: *** [Makefile:4: check] Error 1", True),
        ("# pass 3\n# fail 1", True),
        ("13 passed, 1 xfailed in 0.4s", False),
        ("test result: ok. 4 passed; 0 failed; 0 ignored", False),
        ("Ran 3 tests in 0.1s\n\nOK", False),
        ("# pass 3\n# fail 0", False),
        ("collecting ...", None),
    ],
)
def test_the_summary_decides_where_the_exit_code_is_another_commands(line, output, verdict):
    assert failed(line, output) is verdict


def test_a_grep_that_finds_no_failure_is_not_one():
    assert failed("pytest | grep FAILED", "", exit_code=1) is None


@pytest.mark.parametrize("line", ["pytest", "cd x; pytest > log 2>&1", "cat list | grep x; pytest && ls;"])
def test_otherwise_the_exit_code_does(line):
    assert (failed(line, "1 failed"), failed(line, "3 passed", exit_code=2)) == (False, True)
