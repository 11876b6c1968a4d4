def test_a_chat_that_was_erased_since_is_named_as_barred_and_can_be_let_in(call, clock, tmp_path):
    scope, path = "whatsapp:+15550000002", str(tmp_path / "export.zip")
    call.say("The quillwort is open", scope=scope)
    call("export", path=path)
    clock.advance(hours=1)
    call("chat_erase", id=scope)
    assert call("import", path=path)["barred"] == 1
    assert call("import", path=path, lift_bar=True)["barred"] == 0
    assert len(call("messages", scope=scope)["messages"]) == 1
