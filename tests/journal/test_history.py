import math
import shutil
from contextlib import closing

import pytest

from hookd import clients
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.journal.history import History, Selection, UnknownId


def select(live, folder=None, **fields):
    host = Host(clients.client(), live.places, {}, str(folder or live.project), Budget(math.inf))
    with closing(History(host)) as history:
        return history.calls(Selection(**fields))


def names(calls):
    return [sorted(change.path.rpartition("/")[2] for change in call.changes) for call in calls]


def test_calls_are_selected_by_id_session_time_and_path(live):
    live.call("echo 1 > a; echo 1 > ab")
    live.call("echo 2 > a")
    newer, older = select(live)
    assert names([newer, older]) == [["a"], ["a", "ab"]]
    assert names(select(live, "/", id=older.id[:7])) == [["a", "ab"]]
    assert len(select(live, "/", session=older.session[:3])) == 2
    assert names(select(live, since=newer.time)) == [["a"]]
    assert names(select(live, paths=(f"{live.project}/a",))) == [["a"], ["a"]]
    assert select(live, "/") == select(live, session="no such") == []
    with pytest.raises(UnknownId):
        select(live, id="no such")


def test_a_deleted_project_is_found_from_its_subfolders_with_no_daemon(live):
    live.call("echo 1 > a")
    live.run("stop")
    shutil.rmtree(live.project)
    assert names(select(live, f"{live.project}/src/deep")) == [["a"]]
