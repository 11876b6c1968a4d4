from core.errors import UserError, file_error
from core.problems import report_problem


def test_a_command_in_a_problem_is_a_link(library, call, tab):
    report_problem(library, "host", UserError("It is `<b>off</b>`.", "Run `memtray backup --list` now."))
    tab.visit("/")
    tab.shows("It is <b>off</b>.")
    tab.lacks("memtray backup")
    tab.press("Backups")
    tab.shows("Back up now")


def test_errors_are_wholly_in_chinese(library, call, site):
    call("settings_update", changes={"general.language": "zh"})
    report_problem(library, "disk", file_error(PermissionError(13, "Permission denied", "/memory")))
    assert "没有权限" in site.get("/").text
    assert "内容太长了" in site.get(f"/search?query=tea&speaker={'x' * 2000}").text
    assert "Invalid" not in site.get("/fragments?state=lost").text
    library.places.settings.write_text('[general]\nlanguage = "zh"\n[triggers]\nfill = "most"\n')
    assert "必须是 0.05 到 1 之间的数字" in site.get("/").text
