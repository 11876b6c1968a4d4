import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.secrets import MASK, mask_secrets
from tests.support import DATA

# Built from parts, so that no scanner takes this file for a leak.
RANDOM = "Zx81Qm4Tn7Lp0Vb3Kd6Ry9Wc2Hs5Fj8Ga1Ue4Io7"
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
        ("dbPassword = 'abc'", "dbPassword = {}"),
        ("user: al pass: x9y8z7", "user: al pass: {}"),
        ("**Password:** hunter2", "**Password:** {}"),
        ("password=/slash9first", "password={}"),
        ("my PIN is 4821", "my PIN is {}"),
        ("密码是abc123，别告诉别人", "密码是{}，别告诉别人"),
        ("密码是 abc123", "密码是 {}"),
        ("wifi密码：88886666", "wifi密码：{}"),
        ("密码123456", "密码{}"),
        ("我把密码改成了Qw3rty!", "我把密码改成了{}"),
        ("密码是芝麻开门", "密码是{}"),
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


def sentences(name):
    text = (DATA / "secrets" / name).read_text(encoding="utf-8")
    text = text.replace("RANDOM", RANDOM).replace("HEX", "9f8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c")
    return [line.replace("\\n", "\n").replace("\\t", "\t") for line in text.splitlines()]


def test_the_ways_that_people_give_a_secret():
    """Each line marks its secret as ⟦this⟧."""
    masked = {line: mask_secrets(re.sub("[⟦⟧]", "", line)) for line in sentences("said.txt")}
    assert not [text for line, text in masked.items() if re.search("⟦(.+?)⟧", line)[1][-4:] in text]


def test_talk_about_secrets_is_left_word_for_word():
    assert not [mask_secrets(line) for line in sentences("ordinary.txt") if mask_secrets(line) != line]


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
def test_masking_twice_changes_nothing_more(text):
    assert mask_secrets(mask_secrets(text)) == mask_secrets(text)


@pytest.mark.parametrize("secret", [f"key sk-{RANDOM}", "wifi密码是Zx81Qm4Tn7"])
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
    assert not [path for path, data in stored.items() if b"zx81qm4tn7" in data + bytes(path).lower()]


def test_a_password_sent_by_itself_is_known_by_the_message_before(call):
    call.say("Which model is it?", "Pixel9a", "What's the wifi password?", "Xk29!mqz", "密码发你：")
    call.say("88886666", "Pixel9a")
    assert [each["text"] for each in call("messages")["messages"]][1::2] == ["Pixel9a", MASK, MASK]
