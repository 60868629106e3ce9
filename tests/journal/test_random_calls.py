"""Random file operations in opaque calls, with a person's edits, daemon kills and another session in between."""

import json
import os
import shutil
import stat
from pathlib import Path
from random import Random

import pytest

NAMES = ("a", "b", "c.txt", "with space", "ünï", "new\nline", "-dash")
CALLS = 12


def state_of(top):
    """Mode and content of everything below a folder, by path."""
    state = {}
    for folder, folders, files in os.walk(top):
        for path in (Path(folder, name) for name in (*folders, *files)):
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
            state[str(path)] = (mode, content)
    return state


def put_back(top, state):
    shutil.rmtree(top)
    top.mkdir()
    for name, (mode, content) in sorted(state.items()):
        path = Path(name)
        if stat.S_ISLNK(mode):
            path.symlink_to(content)
        else:
            path.mkdir() if content is None else path.write_bytes(content)
            path.chmod(stat.S_IMODE(mode))


def files_changed(before, after):
    old, new = ({path: entry for path, entry in state.items() if entry[1] is not None} for state in (before, after))
    kinds = {(False, True): "created", (True, False): "deleted", (True, True): "modified"}
    return {path: kinds[path in old, path in new] for path in old | new if old.get(path) != new.get(path)}


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def operate(dice, top):
    state = state_of(top)
    folders = [top, *(Path(path) for path, (mode, _) in state.items() if stat.S_ISDIR(mode))]
    files = [Path(path) for path, (mode, _) in state.items() if stat.S_ISREG(mode)]
    place, existing = dice.choice(folders) / dice.choice(NAMES), Path(dice.choice(sorted(state) or [f"{top}/none"]))
    data = dice.randbytes(dice.choice([0, 5, 5, 5, 100_000]))
    match dice.choice(["write", "write", "append", "remove", "folder", "move", "move", "link", "chmod", "swap"]):
        case "write":
            remove(place)
            place.write_bytes(data)
        case "append" if files:
            with dice.choice(files).open("ab") as file:
                file.write(data)
        case "remove":
            remove(existing)
        case "folder":
            remove(place)
            (place / "inner").mkdir(parents=True)
            (place / "inner/file").write_bytes(data)
        case "move" if state and not (place.is_relative_to(existing) or existing.is_relative_to(place)):
            remove(place)
            existing.rename(place)
        case "link":
            remove(place)
            place.symlink_to(dice.choice(NAMES))
        case "chmod" if state and not existing.is_symlink():
            existing.chmod(dice.choice([0o700, 0o750, 0o755]))
        case "swap" if len(folders) > 2:
            one, other = dice.sample(folders[1:], 2)
            if not (one.is_relative_to(other) or other.is_relative_to(one)):
                for source, target in ((one, top / "spare"), (other, one), (top / "spare", other)):
                    source.rename(target)


def write_in_another_session(live, number):
    path = live.project / f"theirs/{number}.txt"
    event = live.event("PreToolUse", "Write", {"file_path": str(path), "content": "x"}, session_id="other")
    live.send(event)
    live.write(path, "x")
    live.send(event | {"hook_event_name": "PostToolUse", "tool_response": {}})


def play(live, dice, top, persons):
    """Returns the states before and after each call."""
    states = []
    for number in range(CALLS):
        for _ in range(dice.choice([0, 0, 2])):
            operate(dice, persons)
        if dice.random() < 0.1 and live.pid:
            live.kill_daemon()
        before = state_of(top)
        _, end = live.begin(f"make step{number}")
        for _ in range(dice.randint(1, 6)):
            operate(dice, top)
            match dice.randrange(25):
                case 0 if live.pid:
                    live.kill_daemon()
                case 1 | 2:
                    write_in_another_session(live, f"{number}-{dice.random()}")
                case 3 | 4:
                    live.begin("cat notes.txt", session_id="other")[1]()
        end()
        states.append((before, state_of(top)))
    return states


def listed(live):
    calls = json.loads(live.run("changes", "--session", "lab", "--limit", 100, "--json").stdout)["calls"]
    return {call["command"]: call for call in calls}


@pytest.fixture
def top(live):
    top = live.project / "work"
    top.mkdir()
    dice = Random(0)
    for _ in range(30):
        operate(dice, top)
    live.bash("git add -A work && git commit -qm work")
    return top


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(40 if metafunc.config.getoption("long") else 1))


def test_each_list_is_exact_and_each_call_is_undone_exactly(live, top, seed):
    states = play(live, Random(seed), top, persons=top)
    calls = listed(live)
    for number, (before, after) in reversed(list(enumerate(states))):
        call = calls.get(f"make step{number}", {"files": []})
        assert {file["path"]: file["change"] for file in call["files"]} == files_changed(before, after), number
        if state_of(top) != after:
            put_back(top, after)  # the person takes their edits back
        if call["files"]:
            live.run("undo", call["id"])
            assert state_of(top) == before, number


def test_a_session_is_undone_to_any_point_and_the_others_work_stays(live, top, seed):
    dice, persons = Random(seed), live.project / "mine"
    persons.mkdir()
    states = play(live, dice, top, persons)
    others = state_of(persons), state_of(live.project / "theirs")
    calls = listed(live)
    point = dice.choice([number for number in range(CALLS) if f"make step{number}" in calls])
    live.run("undo", "--session", "lab", "--since", calls[f"make step{point}"]["time"])
    assert state_of(top) == states[point][0]
    assert (state_of(persons), state_of(live.project / "theirs")) == others
