import json

from tests.support import DATA

GROUP = "120363000000000001@g.us"


def test_a_chat_from_the_command_line(program):
    program.start()

    def chat(*arguments, **more):
        return program.run("chat", *arguments, **more).stdout

    chat("init", "group", GROUP, "花园 crew")
    chat("log", "group", GROUP, "We water on Thursdays", "decisions.md")
    assert "--- Decisions ---" in chat("context", "group", GROUP, 5)
    assert "花园 crew" in chat("search", "water")
    assert "We water on Thursdays" in chat("digest")
    assert "Ada  +15550000101  invoice" in chat(
        "assistant", GROUP, "Ada", "--number", 15550000101, "--topic", "invoice"
    )
    program.api("chat_incoming", scope=f"whatsapp:{GROUP}", text="Is the invoice paid?")
    assert "Ada is better placed" in chat("stopped")
    chat("exclude", GROUP)
    assert "(excluded)" in chat("list")
    chat("include", GROUP)
    assert program.run("chat", "erase", GROUP, stdin="n\n", check=False).returncode == 1
    assert json.loads(chat("list", "--json"))["total"] == 1
    chat("erase", GROUP, "--yes")
    assert chat("list") == "There are no chats yet.\n"


def test_an_import_with_no_app_asks_for_the_order_and_can_be_redone(program):
    path = DATA / "whatsapp" / "android_ambiguous.txt"
    refused = program.run("import", path, check=False)
    assert (refused.returncode, "--date-order" in refused.stderr) == (1, True)
    assert "mdy: 2026-03-04 10:00" in program.run("import", path, "--dry-run").stdout
    scope = json.loads(program.run("import", path, "--date-order", "dmy", "--json").stdout)["scope"]
    program.run("chat", "erase", scope, "--allow-import", "--yes")
    assert "3 new" in program.run("import", path, "--date-order", "mdy").stdout
    assert "2026-03-04 10:00" in program.run("chat", "search", "dentist").stdout
