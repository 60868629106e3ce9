"""Looking into the journals of a lab."""

import json
import os
import random
from contextlib import closing
from pathlib import Path

from hookd.journal.contents import Contents, read_only
from hookd.journal.layout import folder_of
from hookd.journal.states import content_id

KB = 1 << 10


def configure(lab, **settings):
    lines = (f"{key.replace('_', '-')} = {json.dumps(value)}\n" for key, value in settings.items())
    lab.write("../.config/hookd/config.toml", getattr(lab, "user_settings", "[journal]\n") + "".join(lines))


def put(path, size):
    """Write a file whose bytes depend on its name, and return them."""
    data = random.Random(path.name).randbytes(size)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return data


def folder(lab, project=None):
    return Path(folder_of(str(project or lab.project), lab.places))


def is_held(lab, data, project=None):
    id_, path = content_id(len(data), [data]), str(folder(lab, project))
    with closing(read_only(path)) as database:
        return dict(Contents(path, database).read([id_])).get(id_) == data


def rows(lab, query):
    with closing(read_only(str(folder(lab)))) as database:
        return database.execute(query).fetchall()


def usage(lab, project=None):
    return json.loads(lab.run("status", "--json", cwd=project, check=False).stdout)["journal"]


def files_with(lab, text):
    """Those of the state folder that hold these bytes."""
    paths = (Path(above, name) for above, _, names in os.walk(lab.places.state) for name in names)
    return [path.name for path in paths if path.is_file() and text.encode() in path.read_bytes()]
