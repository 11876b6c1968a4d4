import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.person.names import name_beside, plain_names, short_forms, words_used_as_names
from core.person.relations import find_relations


def introduced(text):
    found = ((each, name_beside(text, each)) for each in find_relations(text) if each.own)
    return [f"{each.word} {name.text}" for each, name in found if name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My sister Odile keeps bees", "sister Odile"),
        ("my little brother, Tomasz, is a roofer", "little brother Tomasz"),
        ("my husband dave snores", "husband dave"),
        ("Ngozi is my boss now", "boss Ngozi"),
        ("Ngozi, my boss, is away", "boss Ngozi"),
        ("lunch with Ngozi (my boss)", "boss Ngozi"),
        ("my daughter's name is Wren", "daughter Wren"),
        ("we have a dog called biscuit", "dog biscuit"),
        ("my 6 year old son Arlo hates peas", "son Arlo"),
        ("my dentist is Dr Osei", "dentist Dr Osei"),
        ("my friend Ana Reyes is a vet", "friend Ana Reyes"),
        ("Meera didi is in Delhi", "didi Meera"),
        ("my mother-in-law Zsófia", "mother-in-law Zsófia"),
        ("我妹妹林晓雯在读研", "妹妹 林晓雯"),
        ("我老公叫周建国", "老公 周建国"),
        ("我女儿甜甜上一年级", "女儿 甜甜"),
        ("我同事小吴离职了", "同事 小吴"),
        ("我家猫叫汤圆，三岁了", "猫 汤圆"),
        ("志强是我哥", "哥 志强"),
        ("老周，就是我老伴，爱下棋", "老伴 老周"),
        ("我闺蜜Coco要结婚了", "闺蜜 Coco"),
        ("我们房东姓谭", "房东 谭"),
    ],
)
def test_a_name_is_read_with_its_relation(text, expected):
    assert introduced(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "my husband is Italian",
        "my sister really likes opera",
        "Sadly, my sister moved",
        "I'm seeing my mum Tuesday",
        "my dad I think is fine",
        "I rang my sister, Leeds is flooded",
        "Odile is my sister's friend",
        "her brother Tomasz is a roofer",
        "my sister is Tomasz's wife",
        "我妈是绵阳的",
        *"我妈高血压 我爸周末来 我弟最近很忙 我妈天天跳舞 我女儿小学毕业了 我哥常年在外 我老公开车".split(),
        *"我儿子高三了 我妈心脏不好 我爸白天上班 我姐生日快到了 我老婆怀孕了 我妈老说我 我儿子数学不好".split(),
    ],
)
def test_what_follows_a_relation_is_often_no_name(text):
    assert introduced(text) == []


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("mum rang", ["mum"]),
        ("mums birthday is soon", ["mum"]),
        ("the dog ate it", ["dog"]),
        ("I am a single mum", []),
        ("Tom's mother and his sister", []),
        ("a teacher told the doctor", []),
        ("my sister's husband", ["sister"]),
        ("老公说他妈要来", ["老公"]),
        ("我妹妹的女儿", ["妹妹"]),
        ("我是全职妈妈，姐妹们", []),
        ("王姐在天猫买的", []),
    ],
)
def test_only_the_speakers_own_relations_count(text, own):
    assert [each.word for each in find_relations(text) if each.own] == own


def test_names_with_no_relation():
    text = "saw Dr Osei and rachel; 老周和王老师在小区门口，小心老板"
    assert {name.text for name in plain_names(text)} == {"Dr Osei", "rachel", "老周", "王老师"}


def test_short_forms():
    assert {"cath", "cathy", "kit"} <= short_forms("Catherine")
    assert {"小雯", "雯雯"} <= short_forms("林晓雯")
    assert "eric" not in short_forms("Ericalyn")
    assert words_used_as_names("the car's dead and cath's away") == {"cath"}


@given(
    st.lists(st.sampled_from([*"我的妹是叫姓，( )'İé小雯", "my ", "sister", " is ", "Odile", "Dr ", "s"])).map("".join)
)
def test_any_text_gives_names_that_stand_in_it(text):
    names = [*plain_names(text), *filter(None, (name_beside(text, each) for each in find_relations(text)))]
    assert all(text[name.start : name.end] == name.text != "" for name in names)
