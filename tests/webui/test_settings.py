import zipfile

import pytest
from playwright.sync_api import expect

from tests.support import wait_until


def test_a_setting_is_checked_then_saved(library, tab):
    tab.visit("/settings")
    hour = tab.field("Local hour")
    for wrong, complaint in (("24", "Give a number from 0 to 23."), ("2.5", "That is not a whole number.")):
        hour.fill(wrong)
        hour.blur()
        tab.shows(complaint)
    assert library.settings.heartbeat.hour == 22
    hour.fill("21")
    hour.press("Enter")
    tab.shows("The default is 22.")
    tab.lacks("not a whole number")
    tab.field("What the owner can say").fill("keep this\n记一下")
    hour.focus()
    wait_until(lambda: library.settings.triggers.phrases == ("keep this", "记一下"))
    assert library.settings.heartbeat.hour == 21


def test_language_and_theme_override_the_system(tab):
    tab.visit("/settings")
    with tab.page.expect_navigation():
        tab.field("Colours").select_option(label="Dark")
    expect(tab.page.locator("html")).to_have_css("color-scheme", "dark")
    with tab.page.expect_navigation():
        tab.field("Language").select_option(label="简体中文")
    expect(tab.main.locator("h1")).to_have_text("设置")
    expect(tab.page.locator("html")).to_have_attribute("lang", "zh-CN")


def test_start_at_login_and_quit(site, tab):
    tab.visit("/settings")
    tab.field("Start at login").click()
    tab.reports("Saved.")
    assert site.login.enabled
    tab.press("Quit memtray")
    assert not site.quit.is_set()
    tab.confirm()
    expect(tab.page.get_by_text("memtray has quit")).to_be_visible()
    assert site.quit.is_set()


def test_back_up_restore_and_export(library, call, tab):
    call.say("I live in Lisbon.")
    tab.visit("/settings/data")
    tab.press("Back up now")
    tab.reports("Backed up as")
    call.say("I have a cat.")
    tab.press("Restore")
    tab.confirm()
    tab.reports("Restored the backup")
    assert len(call("messages")["messages"]) == 1
    with tab.page.expect_download() as download:
        tab.press("Download")
    with zipfile.ZipFile(download.value.path()) as export:
        assert any(b"Lisbon" in export.read(name) for name in export.namelist())
    wait_until(lambda: not list((library.places.cache / "transfers").iterdir()))


def test_bad_values_in_the_file_are_mended_on_the_page(library, tab):
    library.places.settings.write_text("[triggers]\nmesages = 5\nphrases = 3\n[heartbeat]\nhour = 25\n")
    tab.visit("/")
    tab.press("Settings", tab.main.locator(".notice", has_text="heartbeat.hour"))
    tab.shows("heartbeat.hour must be a whole number from 0 to 23.")
    tab.field("Local hour").fill("21")
    tab.field("Local hour").press("Enter")
    tab.lacks("heartbeat.hour")
    for name in ("triggers.mesages", "triggers.phrases"):
        tab.press("Take it out of the file", tab.main.locator(".notice", has_text=name))
        tab.lacks(name)
    assert library.settings.heartbeat.hour == 21


@pytest.mark.parametrize("line", ['workspace = "memory"', "workspace = '{file}'", "port = 'any'", "port ="])
def test_memtray_starts_and_shows_settings_whatever_the_file_holds(program, tmp_path, line):
    (file := tmp_path / "file").touch()
    program.home.mkdir()
    (program.home / "settings.toml").write_text(f"[general]\n{line.format(file=file)}\n")
    headers = {"Authorization": f"Bearer {program.start('serve').info['token']}"}
    assert program.request("GET", "/settings", headers=headers)[0] == 200
    (program.home / "settings.toml").write_text("")
    assert program.api("record", messages=[{"text": "Hello", "thread": "main"}])["recorded"] == 1
