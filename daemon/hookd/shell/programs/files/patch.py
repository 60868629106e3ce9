"""patch, as GNU's behaves."""

from hookd.model.paths import name_of
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import enter
from hookd.shell.programs.files.diffs import FileDiff, is_strip_count, read_diffs, strip_folders


@program("patch")
@takes(
    "p,strip= d,directory= i,input= o,output= r,reject-file= R,reverse b,backup B,prefix= Y,basename-prefix= z,suffix= "
    "V,version-control= D,ifdef= F,fuzz= g,get= x,debug= dry-run,C,check version,v help follow-symlinks "
    "backup-if-mismatch binary reject-format= read-only= quoting-style="
)
def patch(run: Invocation, options: Parsed) -> None:
    run.makes_parents = True
    for folder in options.values("d"):
        enter(run, folder)
    streams = run.inputs(options.operands[1:2] or options.values("i"), shown=False)
    if options.has("dry-run"):
        return
    if (rejects := options.value("r")) and rejects != "-":
        with run.perhaps():
            run.write(rejects)
    if output := options.value("o"):
        if output != "-":
            run.write(output)
    elif options.operands:
        _edit(run, options.operands[0], options)
    else:
        _follow(run, "".join(stream.text() for stream in streams), options)


def _follow(run: Invocation, text: str, options: Parsed) -> None:
    diffs = read_diffs(text, run.shell.budget) if is_strip_count(options.value("p") or "0") else None
    if diffs is None:
        run.change_below(".")
        return
    for diff in diffs:
        _patch_file(run, diff.reversed() if options.has("R") else diff, options)


def _locate(name: str | None, count: str | None) -> str | None:
    """patch ignores a name that leads out of its folder."""
    stripped = name and (strip_folders(name, int(count)) if count else name_of(name))
    return stripped if stripped and not stripped.startswith("/") and ".." not in stripped.split("/") else None


def _patch_file(run: Invocation, diff: FileDiff, options: Parsed) -> None:
    old, new = (_locate(name, options.value("p")) for name in (diff.old, diff.new))
    existing = [name for name in (old, new) if name and run.kind(name, follow=False)]
    if old and new and diff.is_rename:
        run.move(old, new)
    elif new and (diff.is_copy or not existing):
        if diff.old is None or diff.is_copy or diff.starts_empty or run.path(new) is None:
            _back_up(run, new, options)
            run.write(new, follow=False)
    elif old and diff.new is None:
        _back_up(run, old, options)
        run.delete(old)
    elif existing:
        _edit(run, min(existing, key=lambda name: (name.count("/"), len(name_of(name)), len(name))), options)


def _edit(run: Invocation, name: str, options: Parsed) -> None:
    _back_up(run, name, options)
    if run.kind(name, follow=False):
        run.patch(name)
        run.may_create(f"{name}.rej", f"{name}.orig")  # when a hunk does not fit
    else:
        run.write(name, follow=False)


def _back_up(run: Invocation, name: str, options: Parsed) -> None:
    if not options.has("b"):
        return
    folder, slash, base = name.rpartition("/")
    prefix, inner = options.value("B") or "", options.value("Y") or ""
    usual = ".~1~" if options.value("V") in ("t", "numbered") else ".orig"
    suffix = options.value("z") or ("" if prefix or inner else usual)
    run.write(f"{prefix}{folder}{slash}{inner}{base}{suffix}", run.contents(name), follow=False)
