def test_profile_person_and_plans(program):
    sister = program.call("memory_fragment_add", content="My sister Catherine is a pilot", layer="deep")["id"]
    debt = program.call("memory_fragment_add", content="I owe Bug £40", category="task")["id"]
    assert program.run("profile").stdout == f"My sister Catherine is a pilot  [{sister}]\n"
    assert "I owe Bug £40" in program.run("person", "my", "sister", "--same-as", "Bug").stdout
    assert program.run("person").stdout == "Catherine (sister)\n"
    assert program.run("plans").stdout.strip() == f"I owe Bug £40  [{debt}]"
    assert program.run("plans", "--done", debt).stdout == "There are none.\n"


def test_slim_asks_first(program):
    memory, text = program.home / "workspace/MEMORY.md", "## Garden\n" + "- The beans go in after the frost\n" * 700
    memory.parent.mkdir(parents=True)
    memory.write_text(text)
    declined = program.run("slim", stdin="n\n", check=False)
    assert ("memory/topics/garden.md" in declined.stdout, memory.read_text()) == (True, text)
    assert "went from" in program.run("slim", "--yes").stdout
    program.run("slim", "--undo")
    assert memory.read_text() == text
