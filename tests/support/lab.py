"""A small project with frozen files, a way to judge calls in it without a daemon, and a jail for real bash."""

import asyncio
import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

from hookd import clients
from hookd.clients.claude.client import CLIENT
from hookd.config.layers import Layers
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.model.effects import HOLE, FileEffect, Unknown
from hookd.model.findings import strictest
from hookd.model.session import Session, Summary
from hookd.pipeline.pipeline import Pipeline
from hookd.pipeline.runner import InlineRunner
from hookd.shell.interpreter import interpret
from hookd.store.sessions import Sessions
from tests.support.installed import Home, user_env

CASES = Path(__file__).parents[1] / "cases"
FROZEN = ("protected/", "src/styles/tokens.css")

FILES = {
    ".hookd.toml": f"[frozen]\npaths = {json.dumps(FROZEN)}\n",
    ".gitignore": "build/\nnode_modules/\n.env\n",
    ".env": "API_TOKEN=not-a-real-token\n",
    ".env.example": "API_TOKEN=\n",
    "README.md": "# Lab\n",
    "notes.txt": "The colour of the sky changes at dusk.\n",
    "protected/config.txt": "theme_colour=blue\n",
    "protected/gen/api.json": '{"colour": 1}\n',
    "docs/config.txt": "theme_colour=red\n",
    "docs/gen/api.json": '{"colour": 2}\n',
    "src/app.py": "print('colour')\n",
    "src/styles/tokens.css": ":root { --colour: blue; }\n",
    "src/styles/site.css": "body { color: var(--colour); }\n",
    "assets/config.txt": "theme_colour=green\n",
    "scripts/recolour.sh": "#!/bin/sh\nsed -i 's/colour/color/' \"$1\"\n",
    "scripts/count.sh": '#!/bin/sh\nwc -l "$@"\n',
    "scripts/bump.sh": '#!/bin/bash\ncd "$(dirname "$0")/.."\necho v=2 >> protected/config.txt\n',
    "scripts/bump.py": "from pathlib import Path\nPath('protected/config.txt').write_text('v=2')\n",
    "scripts/show.py": "print(open('protected/config.txt').read())\n",
    "Makefile": "regen:\n\t@echo v=3 > $(shell echo detcetorp | rev)/config.txt\nlook:\n\t@ls\n",
    "build/out.js": "// built\n",
    "node_modules/left/index.js": "module.exports = 1\n",
}
LINKS = {"shortcuts/frozen.txt": "../protected/config.txt", "shortcuts/free.txt": "../docs/config.txt"}

# Leaves an older commit, patches and archives that each hold another version of a file.
HISTORY = """
git init -q -b main . && git config user.name Lab && git config user.email lab@example.invalid
chmod +x scripts/*.sh && git add -A && git commit -qm first
for d in protected docs; do
  echo size=1 >> $d/config.txt
  git diff -R > assets/$d.patch; tar -cf assets/$d.tar $d
  git add -A && git commit -qm "resize $d"
done
git repack -adq; rm .git/hooks/*.sample  # Every test copies the project, so it has few files.
"""
UNSAVED_WORK = "echo \"print('unsaved')\" >> src/app.py; echo draft > draft.md; echo 'x = 1' > src/new.py"


def build_project(home):
    project = Path(home, "project")
    for name, text in FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    for name, target in LINKS.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).symlink_to(target)
    subprocess.run(["bash", "-ec", HISTORY], cwd=project, env=user_env(home), check=True)
    return project


def load_cases(name):
    return [json.loads(line) for line in (CASES / name).read_text().splitlines()]


class Lab(Home):
    """A home with a copy of the project. Its methods call the engine in this process."""

    shell = "bash"

    def __init__(self, path, template):
        shutil.copytree(template, Path(path, "project"), symlinks=True)
        super().__init__(path)
        self.layers = Layers(self.places)
        self.session = Session(Summary("lab"))

    def write(self, name, text=""):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def bash(self, script):
        """Set the project up. Only for commands that the test itself spells out."""
        return subprocess.run(
            ["bash", "-ec", script], cwd=self.project, env=self.env, check=True, capture_output=True, text=True
        ).stdout

    def host(self, cwd=None):
        return Host(
            CLIENT,
            self.places,
            {"PATH": self.env["PATH"], "SHELL": self.shell},
            str(cwd or self.project),
            Budget(math.inf),
        )

    def effects(self, command, **options):
        return interpret(command, self.host(), **options)

    def short(self, path):
        return path.removeprefix(f"{self.project}/").replace(str(self.project), ".").replace(HOLE, "*")

    def changes(self, command):
        """Such as ["edit notes.txt", "delete build/", "unknown overwrite docs/*"]."""
        described = []
        for effect in self.effects(command):
            if isinstance(effect, FileEffect) and effect.changes:
                described.append(f"{effect.action} {self.short(effect.path)}{'/' * effect.subtree}")
            elif isinstance(effect, Unknown) and HOLE in (effect.target or ""):
                described.append(f"unknown {effect.action} {self.short(effect.target)}")
        return described

    def changed(self, command):
        """Only the paths of `changes`."""
        return {change.rpartition(" ")[2] for change in self.changes(command)}

    def shown(self, command, **options):
        """The files whose lines the model certainly sees."""
        effects = self.effects(command, **options)
        return [self.short(e.path) for e in effects if isinstance(e, FileEffect) and e.shown and e.certain]

    def is_understood(self, command):
        """An unknown whose whole path is known, such as a `.rej` file, does not count."""
        return not any(isinstance(e, Unknown) and HOLE in (e.target or HOLE) for e in self.effects(command))

    def judge(self, event):
        """Put an event through the pipeline, with no journal and no ledger."""
        client = clients.client()
        decoded = client.decode(json.dumps(event).encode())
        self.session.summary.id = decoded.session  # whatever its events call it
        runner = InlineRunner(self.layers, lambda job: self.host(job.event.cwd))
        verdict = asyncio.run(Pipeline(self.places, runner, Sessions(self.session)).handle(client, decoded, None))
        for version in verdict.good_settings:
            self.layers.remember(version)
        return verdict

    def findings(self, tool, tool_input, **fields):
        return list(self.judge(self.event("PreToolUse", tool, tool_input, **fields)).findings)

    def contexts(self, event):
        return [context.text for context in self.judge(event).contexts]

    def decide(self, command, **fields):
        """One of deny, ask, warn and pass."""
        return strictest(self.findings("Bash", {"command": command}, **fields)) or "pass"

    def begin(self, command, **fields):
        """Send the event before a shell call. Returns the reply, and a function that sends the event after it."""
        event = self.event("PreToolUse", "Bash", {"command": command}, **fields)

        def end(**more):
            return self.send(event | {"hook_event_name": "PostToolUse", "tool_response": {}} | more)

        return self.send(event), end

    def call(self, command, does=None, **fields):
        """Both replies of a shell call. Between them `does`, by default the command itself, is run."""
        before, end = self.begin(command, **fields)
        self.bash(does or command)
        return before, end()

    def ledger(self, folder=None):
        path = Path(folder or self.project / ".harness", "ledger.jsonl")
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def snapshot(self):
        """Mode, inode, modification time and content of every file in the project outside .git."""
        state = {}
        for path in self.project.rglob("*"):
            name = str(path.relative_to(self.project))
            if ".git" not in path.parts and (path.is_symlink() or path.is_file()):
                status = path.lstat()
                content = os.readlink(path) if path.is_symlink() else path.read_bytes()
                state[name] = (status.st_mode, status.st_ino, status.st_mtime_ns, content)
        return state

    def run_jailed(self, command):
        """Run a command in real bash, with no network and nothing writable but the project and a new /tmp."""
        jail = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", *[self.project] * 2]
        jail += ["--ro-bind", sys.prefix, sys.prefix]  # it may lie in /tmp
        jail += ["--unshare-all", "--proc", "/proc", "--die-with-parent", "--chdir", self.project]
        return subprocess.run(
            [*jail, self.shell, "-c", command], env=self.env, stdin=subprocess.DEVNULL, capture_output=True, timeout=20
        )
