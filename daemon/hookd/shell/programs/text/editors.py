"""Editors. One that is given a script changes a file only if the script saves it."""

import re

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import save

_PATTERN = r"/(?:\\.|[^/\\])*+/?"
_ADDRESSES = rf"(?:[\s:\d,;.$%+-]|'.|{_PATTERN}|\?[^?]*+\??)*+"
_ED_COMMAND = re.compile(rf"{_ADDRESSES}(?:[gv]{_PATTERN}{_ADDRESSES})?(wq|.?)\s*(.*)")
_EX_COMMAND = re.compile(
    rf"{_ADDRESSES}(?:(?:sil(?:ent)?!?|(?:arg|buf|win|tab)do!?|noa\w*|(?:g!?|v|global){_PATTERN})(?![a-z]){_ADDRESSES})*+"
    r"(?:s(?P<mark>[^\w\s|])(?:(?:\\.|(?!(?P=mark)).)*+(?P=mark)?){2}[^|]*+"
    r"|!(?P<shell>.*)|(?P<name>[a-zA-Z]*+)!?\s*+(?P<argument>(?:\\.|[^|])*+))\|?"
)
_EX_SAVES = re.compile(r"w(?:r(?:ite?)?|q|q?a(?:ll)?|n)?|x(?:it|a(?:ll)?)?|exit?|up(?:d(?:ate?)?)?|sav(?:e(?:as)?)?")
_EX_RUNS_CODE = re.compile(r"exe(?:c(?:ute)?)?|call?|lua\w*|py\w*|perl\w*|ruby\w*|so(?:urce)?|redir?")


@program("ed", "red")
@takes("p,prompt=")
def ed(run: Invocation, options: Parsed) -> None:
    current = next((word for word in options.operands if word != "-"), "")
    run.read(current)
    lines = iter(run.stdin.text().split("\n"))
    for line in lines:
        run.shell.budget.check()
        command = _ED_COMMAND.match(line)
        name, argument = command.groups() if command else ("", "")
        if name in ("a", "i", "c"):
            while next(lines, ".") != ".":
                run.shell.budget.check()
        elif name == "!" or (name in ("w", "W", "r", "e") and argument.startswith("!")):
            run.execute_shell(argument.removeprefix("!").replace("%", current))
        elif name in ("e", "E", "f") and argument:
            current = argument
        elif name in ("w", "wq", "W"):
            current = current or argument
            save(run, argument or current, append=name == "W")
        elif name == HOLE:
            run.edit(current or HOLE, certain=False)
        elif name == "Q":
            return


@program("ex", "vi", "vim", "nvim", "view", "vim.basic", "vim.tiny")
@takes("c= cmd= S= u= U= i= T= t= w= W= startuptime= listen= l= help,h")
def vim(run: Invocation, options: Parsed) -> None:
    files = [word for word in options.operands if word != "-" and not word.startswith("+")]
    scripts = [*options.values("cmd"), *(word[1:] for word in options.operands if word.startswith("+"))]
    scripts += options.values("c") + [run.contents(file).text() for file in options.values("S")]
    is_ex = run.name == "ex" or options.has("e", "E")
    keys = run.stdin.text()
    if options.has("s") and not is_ex and files:
        keys = run.contents(files.pop(0)).text()
    if is_ex:
        scripts.append(keys)
    else:
        scripts += re.findall(rf":[^\r\n]*|{HOLE}", keys.replace("ZZ", "\n:x\n"))
    for file in files:
        run.read(file)
    if options.has("l"):
        run.unknown("it runs a script that hookd does not read", run.args)
    _follow_ex(run, "\n".join(scripts), files)


def _follow_ex(run: Invocation, script: str, files: list[str]) -> None:
    lines = iter(script.split("\n"))
    visits_all = re.search(r"(?:arg|buf|win|tab)do|\b(?:[bw]?n|next|[wx]q?a)\b", script) is not None
    for line in lines:
        for command in _EX_COMMAND.finditer(line):
            run.shell.budget.check()
            name, argument = command["name"] or "", (command["argument"] or "").strip()
            current = files if visits_all else files[:1]
            if command["shell"] or (name in ("w", "r") and argument.startswith("!")):
                run.execute_shell((command["shell"] or argument[1:]).replace("%", "".join(files[:1])))
            elif _EX_SAVES.fullmatch(name):
                target = argument.removeprefix(">>").strip().replace("%", "".join(files[:1]))
                for file in [target] if target else current:
                    save(run, file, append=argument.startswith(">>"))
            elif name in ("e", "edit", "sp", "split", "args", "tabe") and argument:
                files = [*argument.replace("*", HOLE).split(), *files]
            elif name in ("a", "i", "c", "append", "insert", "change") and "\n.\n" in script:
                while next(lines, ".") != ".":
                    run.shell.budget.check()
            elif _EX_RUNS_CODE.fullmatch(name):
                run.unknown("its script runs code", files + re.findall(r"[\w./-]+", argument))
            elif (name.startswith("norm") and re.search("ZZ|:[wx]", argument)) or (not name and HOLE in argument):
                for file in current:
                    run.edit(file, certain=False)


@program("nano", "pico", "micro", "joe", "hx", "kak", "mcedit")
@takes()
def interactive_editor(run: Invocation, options: Parsed) -> None:
    """With no keys to read, an editor cannot save."""
    for file in options.operands:
        run.read(file)
        if run.stdin.plain_text() != "":
            run.edit(file, certain=False)
