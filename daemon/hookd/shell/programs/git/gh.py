"""GitHub's command line. It works on the server, apart from checkouts, clones and downloads."""

from hookd.catalogue.wrappers import known_wrappers
from hookd.model.effects import HOLE, Action, Bookkeeping, Discarded, TreeOperation
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import program
from hookd.shell.programs.git.command import GitCommand
from hookd.shell.programs.git.repositories import make_checkout, make_clone
from hookd.shell.programs.git.rewriting import change_tree
from hookd.shell.programs.runners.described import unwrap

_BUILT_IN = """
    agent-task alias api attestation auth browse cache co codespace completion config discussion extension gist gpg-key
    help issue label licenses org pr preview project release repo ruleset run search secret ssh-key status variable
    version workflow
"""
BUILT_IN = frozenset(_BUILT_IN.split())
_SHARED = (
    "f,force c,clone,checkout D,dir= O,output= p,pattern= clobber worktree= other,R,repo,b,branch,base,branch-repo,n,"
    "name,A,archive,u,upstream-remote-name,source,fork-name,org,remote-name= remote "
)
GH = Options(_SHARED + "d,delete-branch help,h")
# The same letters mean other things to different verbs.
GH_BY_VERB = {
    "sync": Options(_SHARED + "s= help,h"),
    "create": Options(_SHARED + "other,d,description,g,gitignore,h,homepage,l,license,r,remote,s,t,team,template="),
}
_LOCAL_VERBS = frozenset({"checkout", "co", "clone", "download", "merge", "close", "sync", "develop", "fork", "create"})


@program("gh")
def gh(run: Invocation) -> None:
    if unwrap(run, known_wrappers()[run.name]):
        return
    if run.args and run.args[0] not in BUILT_IN and not run.args[0].startswith("-"):
        run.unknown("hookd does not know what this alias or extension of gh does", run.args[1:])
    if _LOCAL_VERBS.isdisjoint(run.args):
        return
    options = GH_BY_VERB.get("".join(run.args[1:2]), GH).parse(run.args)
    run.label = " ".join(["gh", *options.operands[:2]])
    if options.has("help"):
        return
    match options.split_at_dashes()[0]:
        case ["pr" | "issue" | "co", *_] if folder := options.value("worktree"):
            make_checkout(run, folder)
        case ["pr", "checkout" | "co", *_] | ["co", *_] | ["repo", "sync"]:
            _check_out(run, is_forced=options.has("f"))
        case ["pr", "merge" | "close", *_] if options.has("d"):
            _check_out(run, is_forced=False)
        case ["issue", "develop", *_] if options.has("c"):
            _check_out(run, is_forced=False)
        case ["repo" | "gist", "clone", repository, *folder]:
            make_clone(run, repository, *folder[:1])
        case ["repo", "fork" | "create", repository, *_] if options.has("c"):
            make_clone(run, repository)
        case ["release" | "run" | "attestation" as kind, "download", *_]:
            _download(run, options, kind)


def _check_out(run: Invocation, *, is_forced: bool) -> None:
    git = GitCommand(run, Parsed(), "checkout", [])
    if is_forced:
        git.discard(Discarded.UNCOMMITTED)
    change_tree(git, TreeOperation.OTHER)
    git.note(Bookkeeping.REWRITE)
    git.switch_to(HOLE)


def _download(run: Invocation, options: Parsed, kind: str) -> None:
    """A file that exists is replaced only with --clobber."""
    folder, output = options.value("D") or ".", options.value("O")
    if output:
        if output != "-" and (options.has("clobber") or not run.kind(output)):
            run.write(output)
        return
    run.make_folder(folder)
    action = Action.OVERWRITE if options.has("clobber") else Action.CREATE
    for pattern in (options.values("p") if kind == "release" else []) or ["*"]:
        if any(wildcard in pattern for wildcard in "*?["):
            run.change_below(folder, action, "" if "[" in pattern else pattern.replace("?", "*").rpartition("*")[2])
        elif options.has("clobber") or not run.kind(f"{folder}/{pattern}"):
            run.write(f"{folder}/{pattern}")
