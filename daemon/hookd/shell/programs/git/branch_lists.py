"""What `git branch` and `git for-each-ref` print, for the commands that delete the branches in such a list."""

import re

from hookd.host.repository import CannotTell
from hookd.model.effects import HOLE, Bookkeeping, Run
from hookd.shell.options import Options, Parsed
from hookd.shell.programs.git.command import GitCommand, subcommand

LISTING = Options("l,list v,verbose no-color merged= no-merged= contains= no-contains= points-at= sort= format=")

_FILTERS = ("merged", "no-merged", "contains", "no-contains", "points-at")
# Other fields are left out because some, such as `signature`, run a program.
_FIELD = r"(?:refname|upstream|objectname|committerdate|authordate|subject|HEAD|if|then|else|end)(?::[^()]*)?"
_FORMAT = re.compile(rf"(?:[^%]|%\({_FIELD}\)|%[0-9a-f]{{2}})*")
_TRACKING = re.compile(r"%\(upstream:track(,nobracket)?\)")
_UPSTREAM = re.compile(r"^(. \S+ +\w+ \[[^\]:\n]+)[^\]\n]*", re.MULTILINE)
_FETCHING = frozenset({"fetch", "pull", "remote", "push"})


@subcommand("for-each-ref")
def print_refs(git: GitCommand) -> None:
    is_stale = git.has_done(Bookkeeping.COMMIT, Bookkeeping.HOLD)
    switched_to = git.branch() if git.has_done(Bookkeeping.SWITCH) else None
    steps = len(git.run.shell.effects)

    def answer() -> str:
        runs = (effect for effect in git.run.shell.effects[:steps] if type(effect) is Run)
        has_fetched = any(not _FETCHING.isdisjoint(run.arguments) for run in runs)
        try:
            return HOLE if is_stale or switched_to == HOLE else _listing(git, switched_to, has_fetched=has_fetched)
        except CannotTell:
            return HOLE

    git.run.print_list(answer)


def _listing(git: GitCommand, switched_to: str | None, *, has_fetched: bool) -> str:
    """After a fetch any upstream may be gone, so the branches are listed both as they are and that way."""
    options = LISTING.parse([*git.args, "HEAD"] if git.args and git.args[-1][2:] in _FILTERS else git.args)
    template = options.value("format")
    if switched_to is not None and "HEAD" in (template or ""):
        raise CannotTell
    text = _ask(git, options, template, switched_to)
    if template is not None:
        gone = _TRACKING.sub(lambda field: f"%(if)%(upstream)%(then){'gone' if field[1] else '[gone]'}%(end)", template)
        return text + _ask(git, options, gone, switched_to) if has_fetched and gone != template else text
    if switched_to is not None:
        text = re.sub(r"(?m)^[* ] (\S+)", lambda line: f"{'*' if line[1] == switched_to else ' '} {line[1]}", text)
    return text + _UPSTREAM.sub(r"\1: gone", text) if has_fetched and options.has("v") else text


def _ask(git: GitCommand, options: Parsed, template: str | None, switched_to: str | None) -> str:
    """The options are spelled anew. With any other, git is not asked."""
    keys = options.values("sort")
    is_vetted = _FORMAT.fullmatch(template or "") and all(re.fullmatch(f"-?{_FIELD}", key) for key in keys)
    if not (is_vetted and options.has_only("l", "v", "no-color", "sort", "format", *_FILTERS)):
        raise CannotTell
    flags = [f"--sort={key}" for key in keys] + ([] if template is None else [f"--format={template}"])
    for name in _FILTERS:
        for revision in options.values(name):
            flags.append(f"--{name}={git.repository.resolve((revision == 'HEAD' and switched_to) or revision)}")
    if git.name == "branch":
        verbosity = sum(word.count("v") for word in git.args if re.fullmatch("-[lv]+|--verbose", word))
        flags += ["--list", "--no-color", "--no-column", *["-v"] * verbosity]
    return git.repository.ask(git.name, *flags, paths=options.operands)
