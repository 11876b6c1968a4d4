from datetime import date

import pytest

from core.facts.records import update_fact
from core.facts.revisions import revise
from core.models.model import Model
from core.person.answers import answer
from core.person.closing import plan_ended_by
from core.person.reminding import remind
from core.scopes import View
from core.settings import change_settings
from core.text.dates.pinning import planned_days, with_dates
from desktop.notifications.wording import is_news, notices

TUESDAY = date(2026, 3, 10)


@pytest.fixture
def plan(keep, clock):
    return lambda text, **fields: keep(with_dates(text, clock.today(), upcoming=True), category="task", **fields)


def listed(call, state="open"):
    return [(each["words"], each["when"]) for each in call("plans", state=state)["plans"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dentist on Friday", "03-13"),
        ("dentist moved from Thursday to Friday", "03-13"),
        ("dentist is Friday, not Thursday", "03-13"),
        ("away from Friday", "03-13"),
        ("exam on 3 April, results on 2 May", "04-03 05-02"),
        ("booked it yesterday for the 20th", "03-20"),
        ("my flat is on the 3rd floor", ""),
        ("put back to November", "11-01..11-30"),
        ("home for Christmas", "12-25"),
        ("the week after next", "03-23..03-29"),
        ("下個月八號飛大阪", "04-08"),
        ("五一去日照", "05-01..05-05"),
        ("周五一起吃饭", "03-13"),
        ("rent is due on the 5th", "04-05"),
        ("rent is due on the 5th of every month", ""),
        ("Rome in six weeks' time", "04-20..04-26"),
        ("Goa after two months", "05-01..05-31"),
        ("in about a fortnight", "03-23..03-29"),
        ("the dinner is a week today", "03-17"),
        ("two weeks tomorrow", "03-25"),
        ("in a month and a half", "04-20..04-30"),
        ("race next month end", "04-21..04-30"),
        ("bins go out every Friday", ""),
        ("再过三个礼拜考试", "03-30..04-05"),
        ("两个半月后去大理", "05-22..06-01"),
        ("半个月后复查", "03-21..03-31"),
        ("四十天以后做手术", "04-19"),
        ("报了考试 还有两个月", "05-01..05-31"),
        ("这周一交材料", "03-16"),
        ("这周五交材料", "03-13"),
        ("20号交房租", "03-20"),
        ("原定周四，改到周五", "03-13"),
        ("去5号楼拿快递", ""),
        ("我去过两天就回来了", ""),
    ],
)
@pytest.mark.parametrize("pinned", [True, False])
def test_the_days_of_a_plan(text, expected, pinned):
    days = planned_days(with_dates(text, TUESDAY, upcoming=True) if pinned else text, TUESDAY)
    assert " ".join(f"{first:%m-%d}" + f"..{last:%m-%d}" * (last != first) for first, last in days) == expected


def test_plans_come_soonest_first_and_a_past_day_retires_one(call, plan, keep, clock):
    for text in ("Renew the passport", "Rome on 2 May", "Dentist on Friday", "I owe Sam £40, due Friday"):
        plan(text)
    keep("The lease ends next month (2026-04)")
    keep("I moved here last month (2026-02)")
    plan("Add the tests", applies="project")
    plan("Booked your table for Friday", role="assistant")
    assert [when for _, when in listed(call)] == ["2026-03-13", "2026-03-13", "2026-04-01", "2026-05-02", None]
    clock.set("2026-03-14T00:01")
    assert listed(call, "past") == [("Dentist on Friday", "2026-03-13")]
    clock.advance(days=120)
    assert listed(call) == [("I owe Sam £40, due Friday", "2026-03-13")]


@pytest.mark.parametrize(("truth", "state"), [("done", "done"), ("withdrawn", "cancelled")])
def test_a_later_statement_closes_a_plan_and_is_no_plan_itself(call, plan, end, truth, state):
    end(plan("Return the ladder"), plan("That ladder business is over"), truth)
    assert listed(call) == []
    (closed,) = call("plans", state=state)["plans"]
    assert (closed["text"], closed["later"]["text"]) == ("Return the ladder", "That ladder business is over")


def test_a_moved_plan_has_its_new_day(call, plan, end):
    end(plan("Dentist on Friday"), plan("The dentist is now on 20 March"))
    assert listed(call) + listed(call, "past") == [("The dentist is now on 20 March", "2026-03-20")]


def test_a_plan_is_closed_by_hand_and_opened_again(call, plan, library):
    id = plan("Return the ladder").id
    call("plan_set", id=id, state="done")
    assert (listed(call), answer(library, View(), "plans", "what is left to do?")) == ([], [])
    call("plan_set", id=id, state="open")
    assert listed(call) == [("Return the ladder", None)]


def test_a_doubtful_to_do_with_no_day_is_listed_once_it_is_kept(call, plan, library):
    doubtful = plan("text the plumber", sure=False)
    assert listed(call) == []
    revise(library, doubtful, "edited", sure=True)
    assert listed(call) == [("text the plumber", None)]


def test_a_corrected_day_counts(call, plan):
    fact = plan("Dentist on Friday")
    call("memory_fragment_update", id=fact.id, content="Dentist on Friday (2026-03-20)")
    assert listed(call) == [("Dentist on Friday", "2026-03-20")]


def test_a_chat_has_its_own_plans(call, plan):
    chat = "whatsapp:+15550000002"
    plan("Dentist on Friday", shared=True)
    plan("Picnic on Sunday", scope=chat)
    assert [words for words, _ in listed(call) + listed(call.as_agent(chat))] == [
        "Dentist on Friday",
        "Picnic on Sunday",
    ]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [("what's coming up?", "Dentist Rome I"), ("anything on this week?", "Dentist I"), ("我还欠谁钱", "I")],
)
def test_a_prompt_gets_the_plans_that_it_asks_about(library, plan, prompt, expected):
    for text in ("I owe Sam £40", "Rome on 2 May", "Dentist on Friday"):
        plan(text)
    assert " ".join(hit.text.split()[0] for hit in answer(library, View(), "plans", prompt)) == expected


def test_a_doubtful_change_is_handed_over_before_its_plan(library, plan, keep):
    update_fact(library, plan("Rome on 2 May"), amended_by=keep("Italy may be off", category="outcome").id)
    assert [hit.text for hit in answer(library, View(), "plans", "any trips?")] == ["Italy may be off", "Rome on 2 May"]


@pytest.mark.parametrize("wanted", [True, False])
def test_one_reminder_on_the_morning_of_a_plan(call, plan, library, clock, wanted):
    change_settings(library.places.settings, {"general.morning_reminder": wanted})
    for text in ("Dentist on Friday", "Ring the bank on Friday", "Lunch today", "Rome next week"):
        plan(text)
    for _ in range(8 * 24):
        remind(library)
        clock.advance(hours=1)
    events = [event for event in call("events", kinds=["reminder"])["events"] if is_news(event)]
    assert [event["time"][:16] for event in events] == ["2026-03-13T08:00"] * wanted
    assert [notice[1] for notice in notices(library, events)] == [
        "Plans and to-dos for today: 2. Open memtray to see them."
    ] * wanted


@pytest.mark.parametrize(
    ("news", "ended"),
    [
        ("paid Ngozi back this morning", ("I owe Ngozi £30 for the taxi", "done")),
        ("the Italy trip is cancelled", ("We fly to Rome on 2 May", "withdrawn")),
        ("having the windows done in three weeks (2026-03-30 – 2026-04-05)", None),
    ],
)
def test_news_ends_the_plan_that_it_is_about(encoder_on, library, clock, plan, keep, news, ended):
    for text in (
        "I owe Ngozi £30 for the taxi",
        "I owe Piet £200",
        "We fly to Rome on 2 May",
        "Oslo with Ngozi in June",
    ):
        plan(text)
    clock.advance(hours=1)
    model = library.part(Model)
    found = plan_ended_by(library, model.judge, model.encoder, keep(news, category="outcome"))
    assert ((found.plans[0].content, found.truth) if found and found.chance >= 0.5 else None) == ended


def test_a_question_on_one_subject_gets_its_fact_even_if_that_is_no_plan(library, plan, keep):
    plan("Rome on 2 May")
    keep("The MOT is on 14 June")
    assert [hit.text for hit in answer(library, View(), "plans", "when is the MOT?")] == [
        "The MOT is on 14 June",
        "Rome on 2 May",
    ]


def test_news_of_the_person_who_is_owed_settles_no_debt(tell, call):
    tell("I owe my cousin Priya 80 pounds, she's taking her driving test.")
    for news in ("Priya passed her driving test!", "Priya has gone vegan.", "I haven't paid Priya a penny."):
        tell(news)
    assert "80 pounds" in str(call("plans")["plans"])
    tell("I paid Priya back.")
    assert call("plans")["plans"] == []
