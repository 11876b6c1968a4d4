import json
import zipfile
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import limits
from core.errors import UserError
from core.importers.whatsapp_dating import Dating, Stamps
from core.importers.whatsapp_lines import entries
from core.journal import messages as journal
from tests.support import DATA

SAMPLES = DATA / "whatsapp"
EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes())["files"]
CLEAR = [name for name in EXPECTED if EXPECTED[name]["date_order"] != "ambiguous"]


def text_of(name):
    if name.endswith(".zip"):
        with zipfile.ZipFile(SAMPLES / name) as archive:
            return archive.read("_chat.txt").decode()
    return (SAMPLES / name).read_bytes().decode("utf-8-sig")


@pytest.fixture
def bring(call, tmp_path):
    def run(content, name="chat.txt", **arguments):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return call("import", path=str(tmp_path / name), **arguments)

    return run


@pytest.fixture
def stored(call):
    def read(result):
        found = call("messages", scope=result["scope"], limit=10_000)["messages"]
        return [(each["time"][:19], each["speaker"], each["text"]) for each in found]

    return read


def chat(*texts, start=0):
    return "".join(f"25/03/2026, 10:{start + minute:02} - Wren: {text}\n" for minute, text in enumerate(texts))


@pytest.mark.parametrize("name", CLEAR)
def test_each_sample_gives_what_is_expected_and_only_once(call, stored, name):
    expected = {key: value for key, value in EXPECTED[name].items() if key != "traps"}
    result = call("import", path=str(SAMPLES / name))
    assert {key: result[key] for key in expected} == expected
    messages = stored(result)
    assert (result["imported"], len(messages)) == (expected["messages"],) * 2
    assert (messages[0][0], messages[-1][0]) == (expected["first"], expected["last"])
    again = call("import", path=str(SAMPLES / name))
    assert (again["imported"], again["duplicates"]) == (0, expected["messages"])
    assert call("messages")["messages"] == []


def test_text_is_kept_whole_without_whatsapps_marks(call, stored):
    texts = [text for _, _, text in stored(call("import", path=str(SAMPLES / "android_en_us.txt")))]
    assert texts[:4] == ["Ferry plan: meet at pier 4", "ok", "ok", "Packing list\n- thermos\n\n- spare socks"]
    assert texts[5] == "I added rope and removed the tent"


@pytest.mark.parametrize("name", CLEAR)
def test_other_encodings_and_line_ends_hold_the_same_messages(call, bring, name):
    first = call("import", path=str(SAMPLES / name))
    lines = text_of(name).replace("\r\n", "\n")
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gb18030"):
        for end in ("\n", "\r\n", "\r"):
            text = "\ufeff" * (encoding == "utf-16-be") + lines.replace("\n", end)
            again = bring(text.encode(encoding))
            assert (again["scope"], again["imported"], again["duplicates"]) == (first["scope"], 0, first["imported"])


@pytest.mark.parametrize("errors", ["replace", "ignore"])
@pytest.mark.parametrize("name", ["ios_de.txt", "android_en_us.txt"])
def test_a_western_code_page_loses_only_the_invisible_marks(bring, name, errors):
    result = bring(text_of(name).encode("cp1252", errors))
    for key in ("messages", "system", "placeholders", "edited", "senders", "first", "last"):
        assert result[key] == EXPECTED[name][key]


def test_the_encoding_may_show_only_far_into_the_file(bring, stored):
    result = bring((chat("x" * 300) * 400 + chat("周五和供应商开会", start=1)).encode("gbk"))
    assert stored(result)[-1][2] == "周五和供应商开会"


@pytest.mark.parametrize(
    ("header", "time"),
    [
        ("3/24/26, 3:05 PM - ", "15:05:00"),
        ("3/24/26, 12:05\u202fAM - ", "00:05:00"),
        ("24/03/2026, 15:05 - ", "15:05:00"),
        ("24/03/26, 12:05 pm - ", "12:05:00"),
        ("2026-03-24, 3:05 p.m. - ", "15:05:00"),
        ("24/3/26, 3:05 p.\xa0m. - ", "15:05:00"),
        ("24.03.26, 15:05 - ", "15:05:00"),
        ("24.3.2026, 15:05 - ", "15:05:00"),
        ("2026/3/24 15:05 - ", "15:05:00"),
        ("2026/3/24 下午3:05 - ", "15:05:00"),
        ("2026/3/24 清晨5:05 - ", "05:05:00"),
        ("2026/3/24 中午11:55 - ", "11:55:00"),
        ("2026/3/24 中午1:05 - ", "13:05:00"),
        ("2026/3/24 凌晨12:05 - ", "00:05:00"),
        ("[24/03/2026, 15:05:09] ", "15:05:09"),
        ("[24/03/2026 15:05:09] ", "15:05:09"),
        ("[24.03.2026, 15.05.09] ", "15:05:09"),
        ("[3/24/26, 3:05:09\u202fPM] ", "15:05:09"),
        ("[2026/3/24 下午3:05:09] ", "15:05:09"),
        ("[2026-03-24, 3:05:09 PM] ", "15:05:09"),
    ],
)
def test_each_locales_header(bring, stored, header, time):
    assert stored(bring(f"{header}Wren: note: hello\n")) == [(f"2026-03-24T{time}", "Wren", "note: hello")]


def test_an_unclear_date_order_is_asked_about(call):
    path, expected = str(SAMPLES / "android_ambiguous.txt"), EXPECTED["android_ambiguous.txt"]
    with pytest.raises(UserError, match="03/04/26 at line 1") as refusal:
        call("import", path=path)
    assert "date_order" in refusal.value.remedy
    preview = call("import", path=path, dry_run=True)
    assert call("chat_list")["chats"] == []
    for order in ("dmy", "mdy"):
        result = call("import", path=path, date_order=order)
        assert [result["first"], result["last"]] == preview[f"if_{order}"] == expected[f"if_{order}"]


def test_a_date_that_reads_the_same_either_way_needs_no_question(bring):
    assert bring("04/04/26, 10:00 - Wren: hello\n")["first"] == "2026-04-04T10:00:00"


def test_an_order_that_the_file_contradicts_is_refused(bring):
    with pytest.raises(UserError, match="25/03/2026, cannot be read as mdy"):
        bring(chat("hello"), date_order="mdy")


def test_a_pasted_chat_stays_inside_its_message(bring, stored):
    pasted = "look\n[25/03/2026, 09:00:00] Pim: hi\n3/26/26, 9:00 AM - Pim: ho\n03/26/2026, 09:00 - Pim: hum"
    result = bring(chat("one", pasted, "three\u2028four"))
    assert [text for _, _, text in stored(result)] == ["one", pasted, "three\u2028four"]
    assert (result["senders"], result["unread"]) == (["Wren"], 3)
    assert result["unread_lines"][0] == {"line": 3, "header": "[25/03/2026, 09:00:00]"}


def test_android_notices_may_hold_a_colon(bring):
    notices = ['Wren changed the subject from "A" to "Plan: B"', "Wren added Work: Pim", "阿橙将群名改成“计划: 二”"]
    people = ['Bob "Bobby" Lee: Wren added me', "Added Value Ltd: hello"]
    result = bring("".join(f"25/03/2026, 10:00 - {line}\n" for line in notices + people))
    assert (result["system"], result["senders"]) == (3, ["Added Value Ltd", 'Bob "Bobby" Lee'])


def test_equal_messages_are_all_real_even_apart_and_across_batches(bring):
    assert bring(chat("ok", "what?") * 700)["imported"] == 1400


def test_a_later_export_adds_only_what_is_new_to_the_same_chat(bring):
    first = bring(chat("a", "b", "c", "d", "e"))
    later = bring(chat("c", "d", "e", "f", start=2), "renamed.txt")
    assert (later["scope"], later["imported"], later["duplicates"]) == (first["scope"], 1, 3)


def test_different_chats_stay_apart_whatever_their_files_are_called(bring):
    scopes = [
        bring(chat("Happy new year", "one", "two"), "_chat.txt")["scope"],
        bring(chat("Happy new year", "three", "four"), "_chat.txt")["scope"],
        bring(chat("hello", "again"), "WhatsApp Chat with Pim.txt")["scope"],
        bring(chat("hello", "again"), "WhatsApp Chat with Jon.txt")["scope"],
    ]
    assert len(set(scopes)) == 4


def test_an_export_becomes_a_named_chat_that_can_be_searched(call):
    call("settings_update", changes={"triggers.auto_save": False})
    scope = call("import", path=str(SAMPLES / "WhatsApp Chat - Allotment Crew.zip"))["scope"]
    chat = call("chat_view", id=scope)
    assert (chat["name"], chat["type"], len(chat["participants"])) == ("Allotment Crew", "group", 3)
    assert call("chat_search", query="water rota")["results"][0]["name"] == "Allotment Crew"
    assert call("search", query="water rota")["results"] == []
    call("check")
    assert [event["kind"] for event in call("events")["events"]] == ["imported"]


def test_a_named_scope_is_used_unless_it_is_excluded(bring, call):
    assert bring(chat("hello"), scope="whatsapp:1 555 000 0002")["scope"] == "whatsapp:+15550000002"
    call("chat_exclude", id="+15550000002")
    with pytest.raises(UserError, match="excluded"):
        bring(chat("more"), scope="whatsapp:+15550000002")


def test_a_dry_run_counts_and_stores_nothing(bring, call, library):
    bring(chat("a", "b", "c"))
    before = call("chat_list"), call("events")
    result = bring(chat("a", "b", "c", "d"), dry_run=True)
    assert (result["imported"], result["duplicates"]) == (1, 3)
    assert (call("chat_list"), call("events")) == before


def test_secrets_are_masked(bring, stored):
    assert "hunter2x9" not in str(stored(bring(chat("the wifi password is hunter2x9"))))


@pytest.mark.parametrize(
    "content",
    [
        b"Dear diary\nNothing happened.\n",
        b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 1000,
        b"[2026-03-04 15:05:09] app.ERROR: it broke\n[2026-03-04 15:05:10] app.INFO: it works\n",
        b"1" * 300_000,
    ],
    ids=["prose", "picture", "log", "one long line"],
)
def test_a_file_of_another_kind_is_refused(bring, content):
    with pytest.raises(UserError, match="not in a format"):
        bring(content)


def test_a_message_past_the_limit_is_refused_before_anything_is_stored(bring, call):
    with pytest.raises(UserError, match="line 2"):
        bring(chat("fine", "x" * (limits.MESSAGE_CHARACTERS + 1)))
    assert call("chat_list")["chats"] == []


def test_a_zip_past_the_limit_or_damaged_is_refused(bring, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_chat.txt", chat("hello") * 100_000)
    packed = (tmp_path / "big.zip").read_bytes()
    with pytest.raises(UserError, match="damaged"):
        bring(packed[: len(packed) // 2], "cut.zip")
    monkeypatch.setattr(limits, "IMPORT_BYTES", 2**20)
    with pytest.raises(UserError, match="size limit"):
        bring(packed, "big.zip")


def test_a_zip_gives_its_chat_and_not_an_attached_one_or_asks_which(call, tmp_path):
    def zipped(*names):
        with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
            for name in names:
                archive.writestr(name, chat(name))
        return call("import", path=str(tmp_path / "export.zip"))

    assert zipped("DOC-0001.txt", "WhatsApp Chat with Pim.txt")["name"] == "Pim"
    with pytest.raises(UserError, match="several"):
        zipped("one/_chat.txt", "two/_chat.txt")


def test_an_empty_file_and_a_missing_one_are_named_as_such(bring, call, tmp_path):
    with pytest.raises(UserError, match="is empty"):
        bring("")
    with pytest.raises(UserError, match="no file or folder"):
        call("import", path=str(tmp_path / "nothing"))


def test_progress_can_be_read_while_an_import_runs(bring, call, monkeypatch):

    seen, record = [], journal.record

    def watched(*arguments):
        seen.extend(each["progress"] for each in call("import_progress")["imports"])
        return record(*arguments)

    monkeypatch.setattr(journal, "record", watched)
    bring(chat("hello there") * 3000)
    assert seen == sorted(seen)
    assert 0 < seen[1] < seen[2] < 1
    assert call("import_progress")["imports"] == []


words = st.text(st.characters(categories=["L", "N", "Zs", "Po", "So"]), min_size=1, max_size=30).map(str.strip)


@given(
    st.lists(
        st.tuples(st.integers(0, 10**6), st.sampled_from(["Wren", "阿橙", "Dr. Moos"]), words, words),
        min_size=1,
        max_size=9,
    )
)
def test_what_is_written_is_read_back(messages):
    wanted = [(datetime(2024, 1, 1) + timedelta(minutes=at), who, f"x{one}\n{two}x") for at, who, one, two in messages]
    for form in ("{:%d/%m/%Y, %H:%M} - {}: {}\n", "[{:%d.%m.%y, %I:%M:%S %p}] {}: {}\n"):
        lines = [f"{line}\n" for line in "".join(form.format(*each) for each in wanted).split("\n")]
        dating = Dating(Stamps(lines.copy, None, 2026), "dmy")
        assert [(each.time, each.sender, each.text) for each in entries(lines, dating)] == wanted


def test_what_the_host_already_captured_is_not_stored_again(call, tmp_path):
    scope, export = "whatsapp:+15550000002", tmp_path / "chat.txt"
    call.say("ok", "The gate password is Xk29mqz", scope=scope, time="2026-02-13T09:01:40")
    lines = ["08:00 - Al: ok", "09:01 - Al: ok", "09:01 - Al: The gate password is Xk29mqz", "09:02 - Al: ok"]
    export.write_text("".join(f"13/02/2026, {line}\n" for line in lines), encoding="utf-8")
    results = [call("import", path=str(export), scope=scope) for _ in range(2)]
    assert [(each["imported"], each["duplicates"]) for each in results] == [(2, 2), (0, 4)]
    assert len(call("messages", scope=scope)["messages"]) == 4


def test_a_chats_own_markdown_is_no_export(bring):
    with pytest.raises(UserError, match="not in a format"):
        bring("[2026-03-04 15:05] Wren: a line of a chat's own file\n", "context.md")


TALK = """03/04/26, 10:00 - Pim: ok
03/04/26, 10:00 - Wren: ok
03/04/26, 10:02 - Pim: Lunch?
04/05/26, 16:45 - Wren: Yes
"""


@pytest.mark.parametrize("scope", [None, "whatsapp:+15550000002"])
def test_a_renamed_contacts_messages_are_stored_once(bring, stored, scope):
    first = bring(TALK, "WhatsApp Chat with Pim.txt", date_order="dmy", scope=scope)
    later = (TALK + "24/05/26, 08:00 - Pim: ok\n").replace("Pim", "Pim Jansen")
    for new in (1, 0):
        again = bring(later, "WhatsApp Chat with Pim Jansen.txt", scope=scope)
        assert (again["scope"], again["imported"], len(stored(again))) == (first["scope"], new, 5)


def test_two_people_who_say_the_same_are_not_taken_for_a_renamed_one(bring, stored):
    bring("25/03/26, 10:00 - Wren: ok\n", scope="whatsapp:+15550000002")
    result = bring("25/03/26, 10:00 - Pim: ok\n25/03/26, 10:00 - Wren: ok\n", scope="whatsapp:+15550000002")
    assert sorted(speaker for _, speaker, _ in stored(result)) == ["Pim", "Wren"]


@pytest.mark.parametrize("scope", [None, "whatsapp:+15550000002"])
def test_another_answer_about_day_and_month_stores_nothing_twice(bring, stored, scope):
    first, again = (bring(TALK, date_order=order, scope=scope) for order in ("dmy", "mdy"))
    assert (again["scope"], again["imported"], again["duplicates"], len(stored(again))) == (first["scope"], 0, 4, 4)


def test_a_daily_message_is_not_taken_for_a_swapped_date(bring, stored):
    def mornings(*days):
        return bring("".join(f"{day}/26, 07:00 - Bot: Good morning\n" for day in days), scope="whatsapp:+15550000002")

    mornings("04/01", "04/02", "04/03", "31/03")
    assert len(stored(mornings("01/04", "02/04", "03/04", "13/04"))) == 8


def test_an_erased_chat_stays_out_until_its_bar_is_lifted(bring, call, clock):
    talk = TALK.replace("/26", "/25")
    call("chat_erase", id=bring(talk, date_order="dmy")["scope"])
    barred = bring(talk, "WhatsApp Chat with Pim.txt", date_order="mdy")
    assert (barred["imported"], barred["barred"], barred["left_out"]) == (0, 4, {"erased": 4})
    assert bring(talk, date_order="dmy", lift_bar=True, dry_run=True)["imported"] == 4
    assert bring(talk, date_order="dmy", dry_run=True)["sample"] == []
    lifted = bring(talk, date_order="dmy", lift_bar=True)
    assert (lifted["imported"], lifted["barred"]) == (4, 0)


def test_the_preview_shows_where_who_and_a_few_masked_lines(bring):
    plan = bring(chat("the wifi password is hunter2x9", *"abcdef"), "WhatsApp Chat with Wren.txt", dry_run=True)
    assert plan["destinations"] == [{"scope": plan["scope"], "name": "Wren"}]
    assert [line["text"] for line in plan["sample"]] == ["the wifi password is [secret]", "a", "b", "c"]
    assert (plan["sample"][0]["speaker"], plan["sample"][0]["time"][:16]) == ("Wren", "2026-03-25T10:00")


def test_history_that_a_host_read_first_is_not_stored_again(library, bring, clock):
    said = journal.Incoming("hello", "host", "a", time=clock.parse("2026-03-25T10:00:30"))
    journal.record(library, "whatsapp:+15550000002", [said], journal.IMPORT)
    assert bring(chat("hello"), scope="whatsapp:+15550000002")["duplicates"] == 1


@pytest.mark.parametrize("name", ["Dr. Ana Maria de Souza Lima", '6" Subs', "St. John's Church Hall Office"])
def test_an_odd_name_is_no_notice(bring, name):
    assert bring(chat("hello").replace("Wren", name))["senders"] == [name]


def test_a_file_that_was_cut_short_is_still_utf_8_and_its_damage_is_counted(bring, stored):
    result = bring(("My notes\n" + chat("grün", "grü")).encode()[:-2])
    assert [text for _, _, text in stored(result)] == ["grün", "gr\ufffd"]
    assert (result["damaged"], result["left_out"]) == (1, {"preface": 1})


@pytest.mark.parametrize(
    ("day", "text", "meant"),
    [("22/04/2016", "ሰላም", "2024-01-01"), ("30/02/16", "Hello", "2023-11-10"), ("25/06/2018", "Hello", "2026-03-04")],
)
def test_dates_that_may_be_ethiopian_are_asked_about(bring, day, text, meant):
    content = f"{day}, 10:00 - Abebe: {text}\n"
    assert bring(content, dry_run=True)["needs_calendar"]
    with pytest.raises(UserError, match="Ethiopian"):
        bring(content)
    assert bring(content, calendar="ethiopian", date_order="dmy")["first"][:10] == meant


def test_an_old_gregorian_chat_is_taken_as_one(bring):
    assert bring("22/04/2016, 10:00 - Wren: Hello\n")["first"][:10] == "2016-04-22"
    assert bring("31/05/2016, 10:00 - Abebe: ሰላም\n")["first"][:10] == "2016-05-31"
    assert bring("22/04/2016, 10:00 - Abebe: ሰላም\n", calendar="gregorian")["first"][:10] == "2016-04-22"


@pytest.mark.parametrize("day", ["25/06/42", "25/06/1742", "25/09/47", "25/06/5786"])
def test_a_year_of_an_unnamed_calendar_is_refused(bring, day):
    with pytest.raises(UserError, match="line 1"):
        bring(f"{day}, 10:00 - Wren: Hello\n")


def test_a_big5_export_reads_like_any_other(bring, stored):
    result = bring("2026/3/4 下午3:05 - 陳怡君: 我們週三開會\n".encode("cp950"))
    assert stored(result) == [("2026-03-04T15:05:00", "陳怡君", "我們週三開會")]


@pytest.mark.parametrize("forgotten_in", ["the export", "the real chat"])
def test_an_export_beside_its_real_chat_is_pointed_out_and_forgotten_with_it(call, bring, forgotten_in):
    texts, real = ["The gate code changed", "Bring the long hose", "My scan is on Friday"], "whatsapp:+15550000002"
    own = bring(chat(*texts))["scope"]
    for minute, text in enumerate(texts):
        call.say(text, scope=real, speaker="Wren", time=f"2026-03-25T10:0{minute}:20")
    assert bring(chat(*texts), dry_run=True)["same_as"]["scope"] == real
    call("forget", id=call("messages", scope=own if forgotten_in == "the export" else real)["messages"][-1]["id"])
    assert sorted(each["text"] for each in call("messages", scope="all")["messages"]) == sorted(texts[:2] * 2)
