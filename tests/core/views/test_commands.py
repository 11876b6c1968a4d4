from tests.support import require


def test_the_commands_as_a_person_types_them(program):
    require("git")

    def run(*arguments):
        return program.run(*arguments).stdout

    id = run("hot", "add", "daily", "修好了双人车", "--date", "2020-01-05").rpartition("[")[2].strip("]\n")
    lines = run("heartbeat", "--force").splitlines()
    assert lines[:2] == ["HEARTBEAT_OK", "Archived: 1 daily, 0 major, 0 lessons."]
    assert "+- 2020-01-05 修好了双人车" in run("history", run("history").split()[0])
    assert run("archive", "--list").split() == ["daily", "2020-01", "entries:", "1"]
    run("archive", "--restore", id)
    assert run("read", "MEMORY.md", "L0") == "修好了双人车\n"
    assert "Hot memory: 1 daily" in run("stats")
    run("backup", "copy.db")
    assert run("restore", "copy.db").startswith("Restored copy.db.")
