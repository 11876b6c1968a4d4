import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.projects.identity import project_of
from core.projects.repositories import remote_key

REMOTE = "https://code.example.org/acme/shop.git"


@pytest.mark.parametrize(
    "url",
    [
        REMOTE,
        "git@code.example.org:acme/shop.git",
        "ssh://git@code.example.org:2222/acme/shop",
        "https://odile:p%40ss/wo@rd@CODE.example.org/Acme/shop/",
        "https://code.example.org/acme/shop.git?access_token=abc",
    ],
)
def test_every_way_to_write_a_remote_gives_one_key(url):
    assert remote_key(url) == "code.example.org/acme/shop"


@pytest.mark.parametrize("url", ["/srv/git/shop", "../shop", "C:\\code\\shop", "C:/code/shop", "file:///srv/shop", ""])
def test_a_local_path_is_no_remote(url):
    assert remote_key(url) is None


@given(st.text(), st.text())
def test_credentials_never_reach_a_key(user, password):
    assert remote_key(f"https://{user}:{password}@code.example.org/acme/shop") == "code.example.org/acme/shop"


def test_worktrees_clones_and_subfolders_are_one_project(library, repo, git, tmp_path):
    shop = repo("shop", "https://odile:ghp_hunter2hunter2@code.example.org/acme/shop.git")
    git("shop", "worktree", "add", tmp_path / "fix")
    git(".", "clone", shop, "copy")
    other_clone = repo("elsewhere", "git@code.example.org:acme/shop.git")
    folders = [shop, git("shop/src/cart", "status"), tmp_path / "fix", tmp_path / "copy", other_clone]
    assert {project_of(library, str(folder)) for folder in folders} == {"code.example.org/acme/shop"}
    assert not any(b"hunter2" in path.read_bytes() for path in library.places.home.rglob("*") if path.is_file())


def test_forks_and_namesakes_stay_apart(library, repo, git, tmp_path):
    template = repo("a/api", "https://code.example.org/acme/api")
    git(".", "clone", template, "fork")
    git("fork", "remote", "set-url", "origin", "https://code.example.org/client/api")
    folders = [template, tmp_path / "fork", repo("b/api"), repo("c/api"), tmp_path / "d" / "api"]
    assert len({project_of(library, str(folder)) for folder in folders}) == 5


def test_a_project_keeps_its_memory_as_it_gains_a_commit_and_a_remote_and_moves(call, talk, git, opening, tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    talk("first", "Remember that prices are kept in cents.", project=str(folder))
    steps = [
        lambda: git("shop", "init"),
        lambda: git("shop", "commit", "--allow-empty", "-m", "Start"),
        lambda: git("shop", "remote", "add", "origin", REMOTE),
        lambda: git("shop", "remote", "set-url", "origin", "https://code.example.org/acme/webshop"),
        lambda: str(folder.rename(tmp_path / "moved")),
    ]
    for number, step in enumerate(steps):
        assert "kept in cents" in opening(step(), f"session{number}")
    assert [(each["name"], each["sessions"]) for each in call("projects")["projects"]] == [("webshop", 1)]


def test_another_repository_in_the_same_folder_is_another_project(talk, repo, git, opening):
    folder = repo("work", REMOTE)
    talk("first", "Remember that prices are kept in cents.", project=folder)
    shutil.rmtree(folder)
    git("work", "init")
    git("work", "commit", "--allow-empty", "-m", "Something else")
    assert opening(folder) == ""


def test_merging_moves_everything_and_later_messages_follow(call, talk, opening):
    talk("a", "Remember that prices are kept in cents.", project="old-shop")
    talk("b", "Remember that dates are kept in UTC.", project="shop")
    call("project_merge", project="old-shop", into="shop")
    talk("c", "Remember that ids are random.", project="old-shop")
    assert "cents" in opening("shop") and "UTC" in opening("old-shop", "other")
    assert {each["project"] for each in call("messages")["messages"]} == {"shop"}
    assert [each["sessions"] for each in call("projects")["projects"]] == [3]


def test_an_ignored_project_is_neither_stored_nor_handed_anything(library, call, talk, opening):
    talk("a", "Remember that prices are kept in cents.")
    call("backup")
    call("project_edit", project="shop", ignored=True)
    call("restore", name=next(library.places.backups.glob("*.db")).name)
    assert call.say("The client is Norvale.", project="shop")["skipped"] == 1
    assert opening() == call("context", prompt="how are prices kept?", project="shop")["text"] == ""
    with pytest.raises(UserError, match="not to remember"):
        call.as_agent()("memory_fragment_add", content="The client is Norvale.", project="shop")
    call("project_edit", project="shop", ignored=False)
    assert "cents" in opening()


def test_what_an_agent_adds_in_a_project_belongs_to_it_until_it_is_moved(call, opening):
    agent = call.as_agent()
    added = agent("memory_fragment_add", content="Deploys go through the release branch.", project="shop")["fragment"]
    assert (added["project"], added["applies"], added["speaker"]) == ("shop", "project", "agent")
    assert agent("memory_fragment_view", project="blog")["fragments"] == []
    assert opening("blog") == ""
    call("fragment_edit", ids=[added["id"]], applies="work")
    assert "agent (for all work): Deploys go" in opening("blog")
    call("fragment_edit", ids=[added["id"]], project="blog")
    assert opening("shop", "third") == ""


def test_the_same_words_in_two_projects_are_two_facts(call, talk, opening):
    for project in ("shop", "blog"):
        talk(project, "Remember that the package manager is npm.", project=project)
    in_shop = next(each for each in call("fragment_list")["fragments"] if each["project"] == "shop")
    call("memory_fragment_update", id=in_shop["id"], content="The package manager is pnpm.")
    assert "is npm" in opening("blog", "1") and "is npm" not in opening("shop", "2")


def test_a_wish_reaches_other_projects_only_if_it_says_so(encoder_on, talk, opening):
    talk("1", "In every project, never commit on my behalf.", "Okay.", "Always push straight to main.")
    assert "push straight" in opening("shop", "2")
    elsewhere = opening("blog", "3")
    assert "never commit" in elsewhere and "push straight" not in elsewhere
