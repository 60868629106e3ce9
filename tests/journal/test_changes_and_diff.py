import base64
import json
import os
import pty
import shutil
import subprocess
from contextlib import suppress

import pytest

TOKEN = "ghp_" + "a1B2" * 9
KEY_BODY = base64.b64encode(bytes(range(48))).decode()
KEY = f"-----BEGIN PRIVATE KEY-----\n{KEY_BODY}\n-----END PRIVATE KEY-----\n"

SET_UP = r"""
printf 'no newline' > open.txt; printf 'a\r\nb\r\n' > crlf.txt; printf '\0\1\2' > old.bin; : > empty
echo x > becomes-link; echo x > becomes-folder; mkdir becomes-file; echo x > becomes-file/inner; echo x > 'sp ace'
"""
ODD_WORK = r"""
printf 'still none' > open.txt; printf 'a\r\nc\r\n' > crlf.txt; head -c 3000 /bin/ls > old.bin; printf '\0' > new.bin
rm empty README.md; : > 'new empty'; chmod +x notes.txt 'sp ace'; chmod -x scripts/count.sh; echo >> scripts/count.sh
ln -sf notes.txt becomes-link; ln -sfn elsewhere shortcuts/free.txt; rm -r becomes-f*
mkdir becomes-folder; echo y > becomes-folder/inner; echo y > becomes-file
for name in 'a b ' $'tab\t' $'line\nbreak' 'quo"te' 'back\slash' é $'\xff' $'\e[31m' -dash; do echo 1 > "./$name"; done
printf -- '-- a\n\xe9\n\ndiff --git a/x b/x\n' >> src/app.py
"""


def listed(live, *arguments, **options):
    return json.loads(live.run("changes", "--json", *arguments, **options).stdout)["calls"]


def patch_of(live, *arguments):
    command = [live.program, "diff", *arguments]
    return subprocess.run(command, env=live.env, cwd=live.project, capture_output=True, check=True).stdout


def files_in(folder):
    return {
        path.relative_to(folder): os.readlink(path)
        if path.is_symlink()
        else (path.read_bytes(), os.access(path, os.X_OK))
        for path in folder.rglob("*")
        if (path.is_symlink() or path.is_file()) and not {".git", ".harness"} & set(path.parts)
    }


def apply(live, folder, patch, *options):
    subprocess.run(["git", "apply", *options], cwd=folder, env=live.env, input=patch, check=True)


def copy_of(live):
    return shutil.copytree(live.project, live.path / "copy", symlinks=True)


def in_terminal(live, *arguments, **variables):
    reader, terminal = pty.openpty()
    env = live.env | {"TERM": "xterm", "PAGER": "cat"} | variables
    with subprocess.Popen([live.program, *arguments], env=env, cwd=live.project, stdout=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(reader, 4096):
                shown += chunk
    os.close(reader)
    return shown.decode()


def test_changes_lists_each_call_with_its_files_and_lines(live):
    live.call("make", "echo more >> notes.txt; rm README.md; mkdir made; seq 3 > made/new")
    live.call("mkdir only-a-folder")
    live.call("make again", "echo 4 >> made/new")
    newer, older = listed(live, cwd=live.project / "src")
    assert list(older) == ["id", "time", "client", "session", "agent", "tool", "command", "files"]
    assert (older["session"], older["agent"], older["tool"], older["command"]) == ("lab", None, "Bash", "make")
    assert older["files"] == [
        {"path": f"{live.project}/{name}", "change": change, "restorable": True}
        for name, change in (("README.md", "deleted"), ("made/new", "created"), ("notes.txt", "modified"))
    ]
    assert listed(live, "--limit", 1) == listed(live, "--since", newer["time"]) == [newer]
    assert [call["id"] for call in listed(live, "README.md")] == [older["id"]]
    line = " ".join(live.run("changes").stdout.splitlines()[2].split())
    assert line.endswith("lab +4 -1 make README.md (deleted), made/new (new), notes.txt")
    assert "deleted   README.md\n  created   made/new\n" in live.run("status", "lab").stdout


def test_git_applies_the_patch_in_both_directions(live):
    live.bash(SET_UP)
    copy = copy_of(live)
    before = files_in(copy)
    live.call("make", ODD_WORK)
    live.call("make", "echo again >> src/app.py; echo gone > brief")
    live.call("make", "rm brief")
    patch = patch_of(live, "--session", "la")
    assert patch == patch_of(live)
    apply(live, copy, patch)
    assert files_in(copy) == files_in(live.project)
    apply(live, copy, patch_of(live, "--session", "lab", "old.bin", "src", "open.txt"), "-R")
    assert {name: state for name, state in files_in(copy).items() if state == before.get(name)}.keys() >= {
        name for name in before if name.name in ("old.bin", "app.py", "open.txt")
    }
    assert os.fsdecode(bytes(live.project) + b"/\xff") in [file["path"] for file in listed(live)[-1]["files"]]


def test_a_persons_edit_between_two_calls_is_not_in_the_patch(live):
    live.bash("seq 40 > list")
    copy = copy_of(live)
    live.call("make", "sed -i s/^2$/two/ list")
    live.bash("sed -i s/^20$/mine/ list")
    live.call("make", "sed -i s/^39$/last/ list")
    apply(live, copy, patch_of(live))
    assert (copy / "list").read_text() == (live.project / "list").read_text().replace("mine", "20")


def test_an_id_takes_paths_and_an_entrys_id_stands_for_its_files(live):
    live.call("make", "echo 1 >> protected/config.txt; echo 1 > cafe; echo 1 > other")
    call = listed(live)[0]["id"]
    assert patch_of(live, call[:6], "cafe") == patch_of(live, "cafe") != patch_of(live, call)
    assert patch_of(live, live.ledger()[0]["id"]) == patch_of(live, call, "protected") != b""
    assert "no recorded call" in live.run("diff", "0123456789ab", check=False).stderr


def test_a_file_outside_the_project_is_shown_and_does_not_stop_git(live):
    copy, outside = copy_of(live), live.path / "outside.txt"
    outside.write_text("old\n")
    live.call(f"echo new > {outside}; echo 1 > inside")
    patch = patch_of(live)
    assert b"# -old\n# +new\n" in patch
    apply(live, copy, patch)
    assert files_in(copy) == files_in(live.project)


def test_open_calls_show_after_a_restart_and_a_shared_change_is_in_the_patch_once(live):
    live.begin("make one")
    live.begin("make two", session_id="other")
    live.bash("echo once >> notes.txt")
    live.run("stop")
    shown = live.run("changes").stdout
    assert shown.count("has not ended") == shown.count("either may have changed notes.txt") == 2
    assert patch_of(live, "--since", "1h").count(b"+once") == 1


def test_changes_works_in_a_deleted_project(lab, served):
    lab.call("make", "echo 1 > new")
    assert "new (new)" in lab.bash(f"cd src; rm -rf {lab.project}; {lab.program} changes")


@pytest.mark.parametrize(
    ("name", "content", "work", "secret"),
    [
        (".env", "DB=plainword\n", "echo B=1 >> .env", "plainword"),
        (".env", "DB=plainword\n", "mv .env settings.txt", "plainword"),
        (".env", "DB=plainword\n", "cp .env settings.txt", "plainword"),
        (".npmrc", "_authToken=plainword\n", "echo > .npmrc", "plainword"),
        ("deploy.txt", KEY, "echo >> deploy.txt", KEY_BODY),
        ("conf.py", f"x = '{TOKEN}'\n", "echo 'x = None' > conf.py", TOKEN),
        ("app.yml", "user: sunshine\npassword: sunshine\n", "sed -i 2d app.yml", "sunshine"),
        ("data.db", f"\0 {TOKEN} ", "rm data.db", "GIT binary patch"),
    ],
    ids=["edited", "renamed", "copied", "credentials", "key", "removed token", "removed password", "binary"],
)
def test_diff_gives_no_secret_away(lab, served, name, content, work, secret):
    lab.write(name, content)
    lab.call("make", work)
    done = lab.run("diff")
    assert secret not in done.stdout
    assert "Its content is not shown" in done.stdout
    assert "does not change" in done.stderr


def test_a_template_and_a_token_that_is_still_there_stay_in_the_patch(live):
    copy = copy_of(live)
    live.call("make", f"echo B= >> .env.example; echo {TOKEN} > fixture; echo 'password: sunshine' > app.yml")
    apply(live, copy, patch_of(live))
    assert files_in(copy) == files_in(live.project)
    assert live.decide("hookd diff; hookd changes") == "pass"


def test_a_terminal_gets_colour_and_a_pager_and_obeys_no_file(live):
    live.call("make", r"printf '\e]0;title\a\n' > $'\e[2Jname'; printf '\0' > data")
    for command in ("changes", "diff"):
        assert "\x1b[32m" in in_terminal(live, command)
        assert "\x1b" not in in_terminal(live, command, NO_COLOR="1") + live.run("changes").stdout
        assert in_terminal(live, command, PAGER="echo paged with $LESS") == "paged with FRX\r\n"
    shown = in_terminal(live, "diff")
    assert r"+\x1b]0;title\x07" in shown
    assert "Binary files /dev/null and b/data differ" in shown
