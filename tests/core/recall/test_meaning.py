"""With the real encoder."""

import json
import shutil
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from statistics import mean

import numpy as np
import pytest

from core.errors import UserError
from core.library import Library
from core.models import model, model_files
from core.models.model import Model
from core.recall import following, index
from core.recall.engine import Recall
from tests.benchmarks import recall_cases as cases
from tests.support import DATA, Calls, cache_folder, wait_until


def test_vectors_agree_with_the_published_weights_in_full_precision(encoder_on, library):
    expected = json.loads((DATA / "recall" / "vectors.json").read_text(encoding="utf-8"))
    vectors = library.part(Model).encoder.encode(list(expected))
    for vector, reference in zip(vectors, expected.values(), strict=True):
        assert vector @ reference / np.linalg.norm(reference) > 0.975


def test_other_words_and_another_language_find_a_memory(encoder_on, call):
    call.say("I'm allergic to peanuts", "我的车是白色的比亚迪", "The meeting is on Friday")
    for query, expected in {"我对什么过敏？": "peanuts", "which vehicle do I drive?": "比亚迪"}.items():
        first = call("search", query=query)["results"][0]
        assert (expected in first["text"], first["why"]) == (True, ["meaning"])
    assert call("search", query="quantum chromodynamics")["results"] == []
    assert call("status").items() >= {"semantic": "ready", "unindexed": 0}.items()


@pytest.mark.parametrize("query", ["\0", "\ud83d x", "𓀀", "é" * 5000, "🍵", "a\0b ▁ c"])
def test_odd_queries_are_encoded(encoder_on, call, query):
    call.say("a cup of tea")
    assert len(call("search", query=query)["results"]) <= 1


def test_unseen_memories_are_recalled_and_general_prompts_get_nothing(encoder_on, library, call, clock):
    clock.set(cases.TODAY)
    case, general = cases.invented("unseen"), cases.needing_no_memory(unseen=True)
    cases.load(library, case)
    top = {query: call("search", query=query, limit=5)["results"] for query in case.questions}
    assert mean(any(each["message_id"] in ids for each in top[query]) for query, ids in case.questions.items()) > 0.9
    assert all(call("search", query=query, limit=5)["results"] == results for query, results in top.items())
    given = {prompt: call("context", prompt=prompt)["items"] for prompt in [*case.questions, *general]}
    assert mean(any(each["message_id"] in ids for each in given[x]) for x, ids in case.questions.items()) >= 0.85
    assert mean(not given[prompt] for prompt in general) >= 0.9


def test_a_keyword_is_not_padded_with_nods(encoder_on, call):
    call.say("My kettle is broken", "OK.", "Noted.", "Thanks!", "好的", "Sure, will do.")
    assert [each["text"] for each in call("search", query="kettle")["results"]] == ["My kettle is broken"]


def test_after_an_upgrade_keywords_work_while_the_index_is_encoded_anew(encoder_on, environ, monkeypatch):
    with monkeypatch.context() as earlier, closing(Library(environ)) as library:
        earlier.setattr(index, "FORMAT", index.FORMAT - 1)
        Calls(library).say("I'm allergic to peanuts", *(f"parcel {number}" for number in range(40)))
        library.part(Recall).settle()
        old = library.part(Recall).index.db.path
    may_encode, encode = threading.Event(), following.sentence_vector
    monkeypatch.setattr(following, "sentence_vector", lambda *given: may_encode.wait(90) and encode(*given))
    with closing(Library(environ, resident=True)) as library:
        call = Calls(library)
        library.part(Recall).start()
        assert call("search", query="peanut")["results"]
        assert call("status")["unindexed"] > 40
        assert not old.exists()
        may_encode.set()
        wait_until(lambda: not call("status")["unindexed"])
        assert "peanuts" in call("search", query="我对什么过敏？")["results"][0]["text"]


def test_a_message_that_waits_for_its_vector_is_found_by_its_words(encoder_on, library, call, monkeypatch):
    cases.load(library, cases.invented("unseen"))
    monkeypatch.setattr("core.recall.engine._ENCODED_WITH_NO_APP", 0)
    call.say("The stopcock is behind the washing machine")
    assert "stopcock" in call("search", query="where is the stopcock?")["results"][0]["text"]
    assert call("status")["unindexed"] == 1


def test_forgetting_removes_the_vector(encoder_on, library, call):
    call.say("I'm allergic to peanuts")
    call("forget", id=call("search", query="allergy")["results"][0]["id"])
    stored = library.part(Recall).index
    assert stored.db.value("SELECT count(*) FROM vectors") == 0
    assert not any(stored.codes.stored_page(0).tobytes())


@pytest.fixture
def failing_hub(environ, tmp_path):
    class Missing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(404)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Missing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        environ.update(MEMTRAY_SEMANTIC="1", MEMTRAY_MODEL_DIR=str(tmp_path / "model"), HF_ENDPOINT=endpoint)
        environ.update(NO_PROXY="127.0.0.1")
        yield tmp_path / "model"
        server.shutdown()


def test_keywords_work_while_the_download_fails_and_it_is_tried_again(encoder_on, failing_hub, environ, monkeypatch):
    monkeypatch.setattr(model, "_FIRST_RETRY_SECONDS", 0.2)
    with closing(Library(environ, resident=True)) as library:
        call = Calls(library)
        assert call("status")["download"] == {"done": 0, "total": model_files.DOWNLOAD_BYTES}
        library.part(Recall).start()
        call.say("I'm allergic to peanuts")
        wait_until(lambda: call("status")["semantic"] == "off")
        assert [problem["key"] for problem in call("status")["problems"]] == ["encoder"]
        assert call("search", query="peanut")["results"]

        for name in model_files.PREPARED:
            shutil.copy(cache_folder() / "model" / name, failing_hub / "part")
            (failing_hub / "part").rename(failing_hub / name)
        ready = {"semantic": "ready", "unindexed": 0, "problems": []}
        wait_until(lambda: call("status").items() >= ready.items())
        assert call("search", query="过敏")["results"]


def test_a_damaged_encoder_leaves_keyword_search_and_is_fetched_again(failing_hub, library, call):
    failing_hub.mkdir()
    for name in model_files.PREPARED:
        (failing_hub / name).write_text("cut short")
    call.say("I'm allergic to peanuts")
    assert call("search", query="peanut")["results"]
    assert call("status")["semantic"] == "off"
    with pytest.raises(UserError, match="could not be set up"):
        library.part(Model).prepare()
