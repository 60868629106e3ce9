import json
import os
import stat

import pytest


def tree(live, folder=None):
    """Mode and content of everything in the project, folders too."""
    found = {}
    for above, folders, files in os.walk(folder or live.project):
        folders[:] = [name for name in folders if name not in (".git", ".harness")]
        for path in (os.path.join(above, name) for name in (*folders, *files)):
            mode = os.lstat(path).st_mode
            if stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    found[path] = mode, file.read()
            else:
                found[path] = mode, os.readlink(path) if stat.S_ISLNK(mode) else None
    return found


def does(live, script, session="night"):
    """An opaque call."""
    live.call("./tool", script, session_id=session)


def undo(live, *arguments, code=0):
    done = live.run("undo", "--json", *arguments, check=False)
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)


def undo_night(live, *arguments, code=0):
    return undo(live, "--session", "night", *arguments, code=code)


def names(live, listed):
    return [live.short(one["path"]) for one in listed]


def text(live, name):
    return (live.project / name).read_text()


def test_everything_comes_back_and_the_undo_can_be_undone(live):
    live.bash(r"""
        mkdir -p tree/deep/empty to-file to-link locked private; echo 1 > tree/deep/a; echo 2 > to-file/b
        echo 3 > to-link/c; echo 4 > to-folder; ln -s tree link; ln -s nowhere dangling; echo 5 > locked/d
        echo 6 > run.sh; chmod 751 run.sh; chmod 555 locked; chmod 700 private; head -c 99999 /dev/urandom > blob
        echo 7 > $'odd \n\xff\e[1m"'; echo 8 > ./-rf
    """)
    before = tree(live)
    does(live, "rm -r tree to-file to-link to-folder link ./-rf; echo x > to-file; ln -s docs to-link; mkdir link")
    does(live, "mkdir -p to-folder/in new/empty; echo x > to-folder/in/e; chmod 500 to-folder/in; ln -sfn x dangling")
    does(live, "chmod 755 locked private; echo x > locked/d; chmod 500 locked; chmod 600 run.sh; echo >> blob; rm odd*")
    after = tree(live)
    live.kill_daemon()

    undo_night(live, "--dry-run")
    assert tree(live) == after
    entry = undo_night(live)["entry"]
    assert tree(live) == before
    assert (live.ledger()[-1]["rule"], live.ledger()[-1]["id"]) == ("undo", entry)
    assert "Nothing is left" in live.run("undo", "--session", "night").stdout
    entry = undo(live, entry)["entry"]
    assert tree(live) == after
    undo(live, entry)
    assert tree(live) == before
    live.bash("chmod -R u+w .")


def test_a_ledger_entry_stands_for_the_files_that_it_names(live):
    before = text(live, "protected/config.txt")
    live.call("make", "echo x > protected/config.txt; touch other")
    output = live.run("undo", live.ledger()[0]["id"]).stdout
    assert output.startswith("Restored protected/config.txt\n`hookd undo ")
    assert (text(live, "protected/config.txt"), text(live, "other")) == (before, "")


def test_a_call_a_listed_copy_a_time_and_some_paths(live):
    does(live, "mkdir d; echo 1 | tee a b d/c")
    does(live, "echo 2 | tee a b d/c")
    copies = undo(live)["copies"]
    assert [copy["existed"] for copy in copies] == [True] * 3 + [False] * 3
    assert live.run("undo").stdout.splitlines()[1].startswith(copies[0]["call"])
    copy = next(copy for copy in copies if copy["path"].endswith("/a"))
    assert undo(live, copy["id"])["restored"] == [copy | {"merged": False}]
    assert names(live, undo(live, copy["call"], "d")["restored"]) == ["d/c"]
    assert [text(live, name) for name in ("a", "b", "d/c")] == ["1\n", "2\n", "1\n"]
    assert names(live, undo_night(live, "a")["restored"]) == ["a"]
    assert names(live, undo(live, "--since", "1h")["restored"]) == ["b", "d/c"]


def test_only_this_project_is_listed(live):
    does(live, "touch a")
    live.bash("git init -q ../other")
    assert live.run("undo", cwd=live.path / "other").stdout == "No changes are recorded in this project.\n"


def test_changes_by_others_between_and_after_the_calls_are_kept(live):
    live.bash("seq 20 > list")
    does(live, "sed -i s/^1$/agent/ list; chmod +x list")
    live.bash("sed -i s/^5$/person/ list")
    does(live, "sed -i s/^10$/agent/ list")
    does(live, "sed -i s/^15$/other/ list", session="day")
    live.bash("sed -i s/^20$/person/ list; chmod o-r list")
    assert undo_night(live)["restored"][0]["merged"]
    assert undo_night(live)["restored"] == []
    kept = {5: "person", 15: "other", 20: "person"}
    assert text(live, "list").split() == [kept.get(number, str(number)) for number in range(1, 21)]
    assert (live.project / "list").stat().st_mode & 0o107 == 0


@pytest.mark.parametrize(
    ("call", "person"),
    [
        ("echo agent > d/f", "echo person > d/f"),
        ("echo agent > d/f", "rm d/f"),
        ("rm d/f", "echo person > d/f"),
        ("rm d/f", "mkdir d/f; echo person > d/f/g"),
        ("rm d/f", "rmdir d; ln -s docs d"),
        ("echo agent > d/new", "echo person >> d/new"),
        ("rm d/f; mkdir d/f", "echo person > d/f/g"),
    ],
)
def test_a_conflict_touches_nothing_until_it_is_forced(live, call, person):
    live.write("d/f", "first\n")
    before = tree(live)
    does(live, f"touch unrelated; {call}")
    live.bash(person)
    after = tree(live)
    done = live.run("undo", "--session", "night", check=False)
    assert (done.returncode, tree(live)) == (1, after)
    assert done.stderr.startswith("hookd: d/")
    entry = undo_night(live, "--force")["entry"]
    assert tree(live) == before
    undo(live, entry)
    assert tree(live) == after


def test_a_change_that_may_be_another_sessions_is_left(live):
    does(live, "touch own")
    _, end = live.begin("./other", session_id="day")
    does(live, "touch shared")
    end()
    answer = undo_night(live, code=1)
    assert (names(live, answer["restored"]), names(live, answer["left"])) == (["own"], ["shared"])
    assert names(live, undo_night(live, "--force")["restored"]) == ["shared"]


def test_an_undo_during_a_call_is_not_blamed_on_it(live):
    does(live, "echo x > protected/config.txt")
    _, end = live.begin("make", session_id="day")
    undo_night(live)
    assert end().outcome == "pass"
    assert "no recorded change" in live.run("undo", "--session", "day", check=False).stderr


def test_a_created_folder_stays_for_what_else_is_in_it(live):
    does(live, "mkdir -p a/__pycache__ b c; touch a/m.py a/__pycache__/m.pyc b/f c/f")
    live.write("b/mine")
    assert names(live, undo_night(live)["notes"]) == ["a", "b"]
    assert live.bash("ls a b; test ! -e c").split() == ["a:", "__pycache__", "b:", "mine"]


def test_a_deleted_project_comes_back(live):
    live.bash("rm -r build node_modules")
    before, log = tree(live), live.bash("git log")
    _, end = live.begin("./tool", session_id="night")
    live.bash("rm -rf $PWD")
    live.project, project = live.project.parent, live.project
    end()
    undo_night(live)
    assert tree(live, project) == before
    assert live.bash(f"git -C {project} log") == log
    assert undo_night(live)["entry"] is None


def test_a_new_repository_stays_and_is_only_ever_set_aside(live):
    log = live.bash("git log")
    does(live, "rm -rf .git; git init -q; git init -q inner")
    answer = undo_night(live, code=1)
    assert names(live, answer["left"]) == [".git"]
    assert "inner/.git" in names(live, answer["notes"])
    undo_night(live, "--force")
    assert live.bash("git log; test -e inner/.git/HEAD -a -e .git/replaced-*/HEAD") == log
    assert undo_night(live, "--force")["entry"] is None


def test_large_files_are_renamed_back_and_never_lost_silently(live):
    live.bash("mkdir data; truncate -s 40M data/a; truncate -s 41M b; truncate -s 42M c; truncate -s 43M gone")
    does(live, "mv data moved; mv b t; mv c b; mv t c; rm gone; truncate -s 44M made; touch small")
    answer = undo_night(live, code=1)
    assert names(live, answer["left"]) == ["gone", "made"]
    assert [(live.project / name).stat().st_size >> 20 for name in ("data/a", "b", "c", "made")] == [40, 41, 42, 44]
    live.bash("test ! -e moved -a ! -e small")
    assert "gone for good" in undo_night(live, "--force", "made")["notes"][0]["reason"]
    live.bash("test ! -e made")


def test_a_damaged_copy_is_named_and_the_rest_comes_back(live):
    live.bash("for name in damaged renamed; do head -c 99999 /dev/urandom > $name; done; echo 1 > sound")
    before = tree(live)
    does(live, "rm damaged sound; mv renamed elsewhere")
    live.bash("for copy in ~/.local/state/hookd/journal/*/copies/*; do echo >> $copy; done")
    assert names(live, undo_night(live, code=1)["left"]) == ["damaged"]
    del before[f"{live.project}/damaged"]
    assert tree(live) == before


def test_a_file_that_was_made_unreadable_gets_its_mode_back(live):
    live.write("f", "mine\n")
    before = tree(live)
    does(live, "chmod 0 f")
    undo_night(live)
    assert tree(live) == before


def test_no_branch_moves_and_the_commits_are_named(live):
    commit = "git -c user.name=a -c user.email=a@example.invalid commit -qm"
    does(live, "echo 1 > f")
    live.bash("sleep 1.1")
    does(live, f"git add f; {commit} 'Add f'")
    head = live.bash("git rev-parse HEAD")
    assert f"{head[:10]}  Add f" in live.run("undo", "--session", "night").stdout
    assert live.bash("test ! -e f; git rev-parse HEAD") == head


@pytest.mark.parametrize("operands", [["forged"], [""], ["."], ["--session", "nobody"], ["--since", "soon"]])
def test_what_matches_nothing_is_an_error(live, operands):
    does(live, "touch f")
    live.write(".harness/ledger.jsonl", json.dumps({"v": 1, "id": "forged", "path": f"{live.project}/f"}) + "\n")
    done = live.run("undo", *operands, check=False)
    assert (done.returncode, done.stderr.count("\n"), text(live, "f")) == (1, 1, "")
