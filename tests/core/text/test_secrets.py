import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.secrets import MASK, holds_secret, mask_reply, mask_secrets, may_hold_secret
from tests.secret_samples import is_stored, made_up, sentences, unmarked

RANDOM = made_up("any 40", random.Random(0))
KEYS = [
    "sk-" + RANDOM,
    "sk-ant-api03-" + RANDOM + "_-AA",
    "sk-proj-" + RANDOM,
    "sk-" + "a" * 40,
    "ghp_" + RANDOM[:36],
    "github_pat_11AB_" + RANDOM,
    "AKIA" + "IOSFODNN7EXAMPLE",
    "AIza" + RANDOM[:35],
    "xoxb-" + "1234567890-" + RANDOM[:24],
    "hf_" + RANDOM[:34],
    "sk_live_" + RANDOM[:24],
    "glpat-" + RANDOM[:20],
    "123456789:AA" + RANDOM[:33],
    "eyJhbGciOiJIUzI1NiJ9." + RANDOM + "." + RANDOM,
]


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("around", ["use {} for it", "密钥用{}就行", "KEY='{}'", "({})", "line\\n{}"])
def test_provider_keys_are_masked(key, around):
    assert key[-12:] not in mask_secrets(around.format(key))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("my password is hunter2.", "my password is {}."),
        ("My password is swordfish", "My password is {}"),
        ("the wifi password is: Tr0ub4dor&3 ok?", "the wifi password is: {} ok?"),
        ("the password for the guest wifi is sunflower", "the password for the guest wifi is {}"),
        ("I changed my password to blue-Otter7", "I changed my password to {}"),
        ("password hunter22", "password {}"),
        ('password: "correct horse battery"', "password: {}"),
        ("passphrase is correct horse battery staple, keep it", "passphrase is {}, keep it"),
        ('{"password": "p@ss word", "user": "al"}', '{{"password": {}, "user": "al"}}'),
        ("DB_PASSWORD=s3cret\nDB_HOST=db", "DB_PASSWORD={}\nDB_HOST=db"),
        ("dbPassword = 'abc12'", "dbPassword = {}"),
        ("user: al pass: x9y8z7", "user: al pass: {}"),
        ("**Password:** hunter2", "**Password:** {}"),
        ("password=/slash9first", "password={}"),
        ("my PIN is 4821", "my PIN is {}"),
        ("密码是abc123，别告诉别人", "密码是{}，别告诉别人"),
        ("密码是 abc123", "密码是 {}"),
        ("wifi密码：88886666", "wifi密码：{}"),
        ("密码123456", "密码{}"),
        ("我把密码改成了Qw3rty!", "我把密码改成了{}"),
        ("密码是“芝麻开门”", "密码是{}"),
        ("密码是abc中文123，记好", "密码是{}，记好"),
        ("密码是“月亮 99”", "密码是{}"),
        ("postgres://al:p%40ss@db.example/x", "postgres://al:{}@db.example/x"),
        ("redis://:p@ss@cache.example", "redis://:{}@cache.example"),
        (f"Authorization: Bearer {RANDOM}", "Authorization: Bearer {}"),
        (f"api_key={RANDOM}", "api_key={}"),
        (f"aws_secret_access_key = {RANDOM}/+", "aws_secret_access_key = {}"),
        (f"https://x.example/cb?access_token={RANDOM}", "https://x.example/cb?access_token={}"),
        ("mysql --password letmein -h db", "mysql --password {} -h db"),
        (f"a\n-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n{RANDOM}==\n-----END RSA PRIVATE KEY-----\nb", "a\n{}\nb"),
        (f"-----BEGIN OPENSSH PRIVATE KEY-----\n{RANDOM}", "{}"),
    ],
)
def test_only_the_value_is_masked(text, masked):
    assert mask_secrets(text) == masked.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "call +1 555 000 0002 or 13800138000",
        "fixed in 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b",
        "my password manager is Bitwarden",
        "I use 1Password 8 at work",
        "1Password is great",
        "I forgot my password, and the password is too long anyway",
        "The password is stored in the vault",
        "Remind me to reset my password to something stronger",
        "What is the password?",
        "the password policy is strict",
        "我在学密码学，密码学是一门数学",
        "密码管理器用的是Bitwarden",
        "密码是什么？",
        "密码是多少来着",
        "我忘记密码了",
        "密码是我的生日吗？",
        "the token limit is 200000 and max_tokens: 4096",
        "password = os.environ['DB']",
        "password: ${DB_PASSWORD}",
        "task-management-and-planning-notes, risk-assessment-2026-final-draft",
        "https://example.com:8080/a@b",
        "pin 2026 budget to the board",
        "the secret is patience",
        "pwd: /home/user",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_ways_that_people_give_a_secret(seed, line_end):
    lines = [line.replace("\n", line_end) for line in sentences("said.txt", seed)]
    assert not [line for line in lines if is_stored(line, mask_secrets(unmarked(line)))]
    assert all(holds_secret(unmarked(line)) and may_hold_secret(unmarked(line)) for line in lines)


def test_talk_about_secrets_is_left_word_for_word():
    assert not [mask_secrets(line) for line in sentences("ordinary.txt") if mask_secrets(line) != line]


@pytest.mark.parametrize("next_line", ["thanks", "Then restart nginx2.", "DB_HOST=db01", "2026-03-10", "src/app2.py"])
def test_the_line_after_a_key_is_kept(next_line):
    assert mask_secrets(f"sk-{RANDOM}\n{next_line}") == f"{MASK}\n{next_line}"


def test_a_number_with_a_wrong_check_digit_is_kept():
    chance = random.Random(0)
    for number in [made_up(kind, chance) for kind in ("card", "unionpay", "resident") * 20]:
        mistyped = number[:-1] + ("1" if number[-1] == "0" else "0")
        assert (mask_secrets(number), mask_secrets(mistyped)) == (MASK, mistyped)


@pytest.mark.parametrize(
    "text",
    [
        f"the thing you need is {RANDOM}",
        "the alarm code is 4821",
        "try Otter!2026",
        "密码是芝麻开门",
        "my password is my dog's name backwards",
        "ladder spice orbit canyon mimic tunnel velvet harbor quiz napkin fossil drum",
    ],
)
def test_a_doubtful_line_is_not_masked_but_fails_the_strictest_test(text):
    assert (mask_secrets(text), may_hold_secret(text)) == (text, True)


def test_personal_facts_and_masks_pass_the_strictest_test():
    assert not list(filter(may_hold_secret, [*sentences("facts.txt"), f"The wifi password is {MASK}."]))


@pytest.mark.parametrize(
    ("previous", "reply", "masked"),
    [
        ("What's the wifi password?", "88886666", "{}"),
        ("What's the wifi password?", "sure, it's otter2026", "sure, it's {}"),
        ("I need the password to go on.", "Try Otter!2026 and tell me", "Try {} and tell me"),
        ("wifi密码是多少？", "是 88886666", "是 {}"),
        ("Please paste your API key.", RANDOM, "{}"),
        ("Which port does the password service use?", "8443", "8443"),
        ("What is the port for changing the password?", "8443", "8443"),
        ("When did you last change your password?", "2024", "2024"),
        ("密码服务用哪个端口？", "8443", "8443"),
        ("What's the wifi password?", "ask room 1204", "ask room 1204"),
        ("Which commit broke the password?", "3f2a9c1", "3f2a9c1"),
        (f"The password is {MASK}", "Pixel9a", "Pixel9a"),
    ],
)
def test_a_reply_is_masked_only_if_it_gives_the_secret_that_was_asked_for(previous, reply, masked):
    assert mask_reply(previous, reply) == masked.format(MASK)


PIECES = [
    "password",
    "密码",
    "是",
    " is ",
    ": ",
    "=",
    " ",
    "\n",
    '"',
    "token",
    "a1b2c3d4e5f6g7",
    "sk-",
    "://",
    "@",
    MASK,
    "茶",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_masking_only_takes_out_and_twice_changes_nothing_more(text):
    masked = mask_secrets(text)
    assert mask_secrets(masked) == masked
    assert re.fullmatch(".+".join(map(re.escape, masked.split(MASK))), text, re.DOTALL)


@pytest.mark.parametrize("secret", [f"key sk-{RANDOM}", f"wifi密码是{RANDOM[:10]}"])
def test_a_secret_reaches_no_byte_on_disk_by_any_path(call, library, tmp_path, secret):
    said, chat = f"Remember that the boat has {secret}", {"id": "+15550000002"}
    call.say(said, "save memory", speaker=secret)
    fragment = call("memory_fragment_add", content=f"Ferry {secret}", category=secret, associations=[secret])["id"]
    call("memory_fragment_update", id=fragment, content=f"Tram {secret}", category=f"A {secret}")
    call("hot_update", id=call("hot_add", kind="major", text=said)["id"], text=f"Bus {secret}")
    call("synonym_map_add", key=secret, synonyms=[f"A {secret}"])
    call("chat_init", type="dm", name=secret, **chat)
    call("chat_log", content=said, **chat)
    call("chat_file_update", file="notes.md", text=said, **chat)
    assistant = {"name": secret, "id": secret, "owner": secret, "topics": [secret]}
    call("chat_update", relationship=secret, assistants=[assistant], **chat)
    for _ in range(2):
        call("chat_incoming", scope="whatsapp:+15550000002", text=said, sender=secret, sender_name=secret)
        call("chat_outgoing", scope="whatsapp:+15550000002", text=said, on_behalf_of=secret)
    call.as_agent()("context", prompt=said)
    call("memory_fragment_search", query=said)
    fragments = [{"id": "1", "content": f"Van {secret}", "category": secret, "associations": [secret]}]
    turn = {"uuid": "1", "sender": "human", "text": said}
    imports = {
        f"WhatsApp Chat with {secret}.txt": f"13/03/2026, 09:00 - {secret}: {said}\n",
        "fragments.json": json.dumps(fragments),
        "associations_map.json": json.dumps({f"B {secret}": [f"C {secret}"]}),
        "conversations.json": json.dumps([{"uuid": "1", "name": secret, "chat_messages": [turn]}]),
    }
    for name, text in imports.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
        call("import", path=str(tmp_path / name))
    call("heartbeat", force=True)
    call("export", path=str(library.places.home / "export"))
    stored = {path: path.read_bytes().lower() for path in library.places.home.rglob("*") if path.is_file()}
    assert any(b"the boat has" in data for data in stored.values())
    assert not [path for path, data in stored.items() if RANDOM[:10].lower().encode() in data + bytes(path).lower()]


def test_a_password_sent_by_itself_is_known_by_the_message_before(call):
    call.say("Which model is it?", "Pixel9a", "What's the wifi password?", "Xk29!mqz", "密码发你：")
    call.say("88886666", "Pixel9a")
    assert [each["text"] for each in call("messages")["messages"]][1::2] == ["Pixel9a", MASK, MASK]
