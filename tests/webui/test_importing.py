import json

from playwright.sync_api import expect

from tests.webui.test_first_run import EXPORT, upload

DM = "whatsapp:+15550000002"
HISTORY = json.dumps([{"uuid": "u", "chat_messages": [{"sender": "human", "text": "My salary is <b>modest</b>"}]}])


def test_the_preview_shows_the_destination_the_dates_the_people_and_a_few_lines(tab):
    tab.visit("/chats/import")
    upload(tab, EXPORT + "[01/01/2020, 10:00:00] Pim: pasted\n")
    for text in (
        "the imported chat Maya",
        "Feb 13, 2026",
        "People: Maya, Otto",
        "password is [secret]",
        "Line 3: [01/",
    ):
        tab.shows(text)


def test_own_history_goes_into_a_chat_only_with_the_box_ticked(call, tab):
    call("chat_init", type="dm", id=DM, name="Maya")
    tab.visit("/chats/import")
    upload(tab, HISTORY, "conversations.json")
    tab.shows("Goes to your own memory")
    tab.shows("My salary is <b>modest</b>")
    tab.field("Import into").select_option(DM)
    tab.shows("could tell it to anyone there")
    tab.press("Import", tab.main.locator("form"))
    tab.shows("Nothing was imported.")
    assert call("messages", scope="all")["messages"] == []
    tab.field("Put my own history").check()
    tab.press("Import", tab.main.locator("form"))
    tab.reports("Went to the chat Maya")


def test_an_erased_chat_is_said_to_be_barred_and_can_be_let_in_by_its_path(call, tab, tmp_path):
    (path := tmp_path / "chat.txt").write_text(EXPORT, encoding="utf-8")
    call("chat_erase", id=call("import", path=str(path))["scope"])
    tab.visit("/chats/import")
    tab.field("Or, for a folder").fill(f'"{path}"')
    tab.field("Or, for a folder").blur()
    expect(tab.main.locator(".notice.warning")).to_contain_text("its past is barred: 2 left out")
    tab.field("Lift the bar").check()
    tab.press("Import", tab.main.locator("form"))
    tab.reports("Imported: 2.")


def test_an_import_is_undone_from_its_message_or_from_the_list(call, tab):
    for from_the_list in (False, True):
        tab.visit("/chats/import")
        upload(tab, EXPORT)
        tab.shows("Goes to")
        tab.press("Import", tab.main.locator("form"))
        tab.reports("Imported: 2.")
        tab.press("Undo", tab.row("the imported chat Maya") if from_the_list else tab.toast)
        if from_the_list:
            tab.confirm()
        tab.reports("Removed: messages (2)")
        tab.lacks("the imported chat Maya")
        assert call("chat_list")["chats"] == []


def test_the_page_asks_which_calendar_dates_that_may_be_ethiopian_are_in(call, tab):
    tab.visit("/chats/import")
    upload(tab, "22/04/2016, 10:00 - Abebe: ሰላም\n")
    tab.field("Which calendar").select_option("ethiopian")
    tab.shows("Jan 1, 2024")
    tab.press("Import", tab.main.locator("form"))
    tab.reports("Imported: 1.")
    assert call("messages", scope="all")["messages"][0]["time"].startswith("2024-01-01")
