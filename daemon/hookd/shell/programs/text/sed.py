"""sed, in its GNU and BSD forms, and sd."""

import re

from hookd.model.effects import HOLE
from hookd.model.paths import name_of
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import derived, path_in
from hookd.shell.programs.text import script_and_operands
from hookd.shell.programs.text.narrowing import by_sed
from hookd.shell.programs.text.sed_script import filtered, parse

_MAY_REACH_OUT = re.compile(f"[wWeRr{HOLE}]")
_BSD_SUFFIX = re.compile(r"\.[\w.-]+|~|")


@program("sed", silent=True)
@takes(
    "e,expression= f,file= l,line-length= i,I,in-place=? n,quiet,silent E,r,regexp-extended s,separate "
    "z,null-data follow-symlinks sandbox"
)
def sed(run: Invocation, options: Parsed) -> None:
    files, suffix = options.operands, options.value("i")
    # BSD takes the backup suffix as a word of its own.
    is_bsd = options.has("i") and suffix is None and len(files) > (1 if options.has("e", "f") else 2)
    if is_bsd and _BSD_SUFFIX.fullmatch(files[0]) and run.kind(files[0]) is None:
        suffix, *files = files
    script, files = script_and_operands(run, options, files)

    if options.has("i"):
        run.label = "sed -i"
        for file in files:
            _edit(run, file, suffix, follow=options.has("follow-symlinks"))
    else:
        streams = run.inputs(files)
        is_simple = not options.has("s", "z")
        budget, extended, quiet = run.shell.budget, options.has("E"), options.has("n")
        run.show(streams, by_sed(script, quiet=quiet))
        run.print_filtered(
            streams, lambda text: filtered(script, text, budget, extended=extended, quiet=quiet) if is_simple else None
        )
    if _MAY_REACH_OUT.search(script) and not options.has("sandbox"):
        _follow_script(run, script, files, options)


def _edit(run: Invocation, file: str, suffix: str | None, *, follow: bool) -> None:
    if run.is_folder(file):
        return
    if suffix:
        name = name_of(file)
        backup = path_in(file.removesuffix(name), suffix.replace("*", name)) if "*" in suffix else file + suffix
        run.copy(file, derived(backup, file), follow=False, keep_links=not follow)
    run.edit(file, follow=follow)


def _follow_script(run: Invocation, script: str, files: list[str], options: Parsed) -> None:
    for command in parse(script, run.shell.budget):
        if command.name in "wWs" and command.argument:
            run.write(command.argument)
        elif command.name in "rR":
            run.inputs([command.argument], shown=not options.has("i"))
        elif command.name == "e" and command.argument:
            run.execute_shell(command.argument)
        elif command.name == HOLE:
            run.unknown("its script cannot be worked out")
        if "e" in command.flags or (command.name == "e" and not command.argument):
            # The line itself is run, as the substitution leaves it.
            text = "".join(run.contents(file).text() for file in files) if files else run.stdin.text()
            flags = command.flags.replace("e", "") + "p"
            printing = command.mark.join(["s", command.pattern, command.replacement, flags]) if command.mark else "p"
            with run.perhaps():
                code = filtered(printing, text, run.shell.budget, extended=options.has("E"), quiet=True)
                run.execute_shell(HOLE if code is None else code)


@program("sd")
@takes("p,preview f,flags= n,max-replacements= help,h version,V")
def sd(run: Invocation, options: Parsed) -> None:
    files = options.operands[2:]
    if options.has("p") or not files:
        run.inputs(files)
    else:
        for file in files:
            run.edit(file)
