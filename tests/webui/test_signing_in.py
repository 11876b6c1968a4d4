import socket
from contextlib import closing

import pytest
from playwright.sync_api import Error, expect

from core.errors import UserError
from desktop.web_server import listen
from tests.webui.site import Site
from webui.app import create_app
from webui.guard import Guard


def port_of_a_start(library, port=None):
    with closing(listen(library, create_app(library, Guard(), lambda: None), port)) as server:
        server.task_dispatcher.shutdown()
        return int(server.effective_port)


def test_the_address_stays_the_same_while_its_port_is_free(library):
    library.chance.seed()
    first = port_of_a_start(library)
    assert port_of_a_start(library) == first
    with socket.create_server(("127.0.0.1", first)):
        second = port_of_a_start(library)
    assert first != second == port_of_a_start(library)


def test_the_program_comes_back_on_the_same_port(program):
    first = program.start("serve").info["port"]
    program.stop()
    assert program.start("serve").info["port"] == first


def test_a_busy_port_in_the_settings_does_not_stop_memtray(library, call):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        library.places.settings.write_text(f"[general]\nport = {port}\n")
        assert port_of_a_start(library) != port
        assert str(port) in call("status")["problems"][0]["error"]
        with pytest.raises(UserError, match=str(port)):
            port_of_a_start(library, port)
    assert (port_of_a_start(library), call("status")["problems"]) == (port, [])


def test_an_open_tab_and_a_bookmark_outlive_a_restart(library, call, browser):
    with closing(browser.new_context()) as context:
        page = context.new_page()
        with Site(library) as site:
            page.goto(site.guard.new_link(site.port))
            page.goto(f"{site.url}/synonyms?add=1")
            page.evaluate("() => keyIsKept")
            assert [cookie["httpOnly"] for cookie in context.cookies()] == [True]
        page.get_by_label("Word or phrase").fill("Grandma")
        page.get_by_label("Synonyms").fill("Nana")
        with Site(library, site.port):
            page.get_by_role("button", name="Save").click()
            expect(page.locator("#toast")).to_contain_text("Saved.")
        assert call("synonym_map_view")["map"] == {"Grandma": ["Nana"]}
        with Site(library, site.port):
            page.goto(f"{site.url}/activity")
            expect(page.locator("h1")).to_have_text("Activity")
        library.places.browser_key.unlink()
        with Site(library, site.port):
            page.reload()
            expect(page.get_by_text("This browser is not signed in")).to_be_visible()


def test_a_signed_out_page_is_styled_and_goes_on_after_signing_in(site, browser):
    with closing(browser.new_context()) as context:
        page = context.new_page()
        assert page.goto(f"{site.url}/settings").status == 401
        expect(page.locator("main")).to_have_css("text-align", "center")
        context.new_page().goto(site.guard.new_link(site.port))
        expect(page.locator("h1")).to_have_text("Settings")


@pytest.mark.parametrize("key", ["", "wrong"])
def test_no_other_key_signs_a_browser_in(library, key):
    guard, base = Guard(), "http://127.0.0.1:4321"
    app = create_app(library, guard, lambda: None)
    for _ in ("before there is a key", "and after"):
        assert app.test_client().post("/enter", headers={"Browser-Proof": key}, base_url=base).status_code == 401
        app.test_client().get(guard.new_link(4321))


def test_a_page_at_the_same_address_cannot_take_away_what_signs_in(library, browser):
    with closing(browser.new_context()) as context:
        page = context.new_page()
        with Site(library) as site:
            page.goto(site.guard.new_link(site.port))
            page.evaluate("() => keyIsKept")
        export = 'async () => crypto.subtle.exportKey("raw", await resultOf((await keyStore()).get("key")))'
        with pytest.raises(Error, match="not extractable"):
            page.evaluate(export)
        assert page.evaluate("() => [localStorage.length, document.cookie]") == [0, ""]

        def start():
            return create_app(library, Guard(), lambda: None).test_client()

        def enter(client, port, proof=""):
            return client.post("/enter", headers={"Browser-Proof": proof}, base_url=f"http://127.0.0.1:{port}")

        running = start()
        challenge = enter(running, site.port).headers["Browser-Challenge"]
        proof = page.evaluate("(challenge) => proofOfKey(challenge)", challenge)
        attempts = ((start(), site.port), (running, int(site.port) + 1), (running, site.port))
        assert [enter(*each, proof).status_code for each in attempts] == [401, 401, 204]
