"""The content checks beside independent references, and their cost: `python -m benchmarks.content [FOLDER...]`.

The Python files are those of the installed packages, and then of the standard library. Files in other languages
come from the folders given; a language with none there is timed on a generated file.
"""

import ast
import io
import json
import math
import random
import statistics
import subprocess
import sys
import sysconfig
import time
import tokenize
from collections import defaultdict
from functools import partial
from pathlib import Path

from hookd.analysis.content.comments import comments_in
from hookd.analysis.content.markup import MAX_CHARACTERS
from hookd.engine.written import WrittenFile
from hookd.host.budget import Budget
from hookd.model.languages import Language, language_of
from hookd_policies.comments.prose import prose_comments_in
from hookd_policies.silent_errors.swallowed import swallowed_errors

FILES = 2000
LINES = 400
TIMED_FILES = 30
BUDGET = Budget(math.inf)

_SCRIPT = (
    "// Loads one item.\nasync function load(id) {\n  try {\n    const reply = await get(`https://a.example/${id}`);\n"
    "    return reply.items.map((item) => item.name);\n  } catch (error) {}\n}\n\n"
)
_PAGE = f'<!-- A card -->\n<div class="card">\n  <a href="/a#b">{{name}}</a>\n</div>\n<script>\n{_SCRIPT}</script>\n'
SAMPLES = {
    "js": _SCRIPT,
    "ts": _SCRIPT.replace("(id)", "(id: string): Promise<string[]>"),
    "tsx": _SCRIPT.replace("item.name", "<b>{item.name}</b>"),
    "go": "// Load reads one.\nfunc Load(path string) (int, error) {\n\tdata, _ := os.ReadFile(path)\n"
    '\tif err := check(data); err != nil {\n\t\treturn 0, fmt.Errorf("load: %w", err)\n\t}\n\treturn 1, nil\n}\n',
    "rs": "/// Reads one.\nfn load(path: &str) -> Result<usize> {\n    let data = fs::read(path)?;\n"
    "    Ok(data.iter().filter(|byte| **byte > 0).count())\n}\n\n",
    "java": "// Reads one.\nclass Loader {\n  int load(String path) {\n    try {\n"
    "      return Files.readString(Path.of(path)).length();\n    } catch (IOException error) {}\n  }\n}\n",
    "c": '/* Reads one. */\nint load(char *path) {\n  FILE *file = fopen(path, "r");\n  return file != NULL;\n}\n',
    "sh": '# Reads one.\nload() {\n  if [ -f "$1" ]; then\n    grep -c "#" "$1" | head -1\n  fi\n}\n\n',
    "css": "/* A card */\n.card > a {\n  color: #fff;\n  background: url(//a.example/b.png);\n}\n",
    **dict.fromkeys(("html", "astro", "vue", "svelte"), _PAGE),
}


def python_files() -> dict[str, str]:
    """The first that are UTF-8, parse, and are within the size that is read."""
    texts: dict[str, str] = {}
    for folder in ("purelib", "stdlib"):
        for path in sorted(Path(sysconfig.get_path(folder)).rglob("*.py")):
            try:
                text = path.read_text("utf-8-sig")
                ast.parse(text)
            except (ValueError, SyntaxError):
                continue
            if len(text) <= MAX_CHARACTERS:
                texts[str(path)] = text
            if len(texts) == FILES:
                return texts
    return texts


def report(name: str, ours: set, theirs: set) -> None:
    print(f"{name}: {len(ours & theirs)} in both, {len(ours - theirs)} only ours, {len(theirs - ours)} only theirs")
    for place in sorted(ours ^ theirs):
        print("  ours  " if place in ours else "  theirs", *place)


def compare_comments(texts: dict[str, str]) -> None:
    ours = {(path, *comment) for path, text in texts.items() for comment in comments_in(path, text, BUDGET)}
    theirs = {
        (path, token.start[0], token.string.rstrip())
        for path, text in texts.items()
        for token in tokenize.generate_tokens(io.StringIO(text).readline)
        if token.type == tokenize.COMMENT
    }
    report("comments, beside tokenize", ours, theirs)


def compare_handlers(texts: dict[str, str]) -> None:
    ruff = [Path(sys.executable).with_name("ruff"), "check", "--isolated", "--no-cache", "--ignore-noqa", "--exit-zero"]
    ruff += ["--select=E722,S110", "--config=lint.flake8-bandit.check-typed-exception=true", "--output-format=json"]
    found = json.loads(subprocess.run([*ruff, *texts], capture_output=True, check=True).stdout)
    spots = [(path, spot) for path, text in texts.items() for spot in swallowed_errors(path, text, BUDGET)]
    for code, is_ours in (
        ("E722", lambda s: s.startswith("except:")),
        ("S110", lambda s: s.endswith((": pass", "..."))),
    ):
        theirs = {(item["filename"], item["location"]["row"]) for item in found if item["code"] == code}
        report(f"handlers, beside {code}", {(path, spot.line) for path, spot in spots if is_ours(spot.text)}, theirs)


def milliseconds(path: str, old: str, new: str, find) -> float:
    times = []
    for _ in range(5):
        start = time.thread_time()
        WrittenFile(path, old, new, True).added(partial(find, path, budget=BUDGET), quotes=find is prose_comments_in)
        times.append(time.thread_time() - start)
    return min(times) * 1000


def versions(path: str, text: str, find) -> list[str]:
    """The old texts of a new file, of an edit to a line that has a finding, and of edits at both ends."""
    lines = text.split("\n")
    found = [spot.line for spot in find(path, text, BUDGET)] or [len(lines) // 2]
    lines[found[len(found) // 2] - 1] += " "
    return ["", "\n".join(lines), f"\n{text}\n "]


def time_language(name: str, texts: dict[str, str]) -> None:
    cells = []
    for find in (prose_comments_in, swallowed_errors):
        rows = [
            [milliseconds(path, old, new, find) for old in versions(path, new, find)] for path, new in texts.items()
        ]
        cells += [f"{statistics.median(times):4.1f} ({max(times):4.1f})" for times in zip(*rows, strict=True)]
    print(f"{name:20}", *cells, sep="  ")


def about_400_lines(texts: dict[str, str]) -> dict[str, str]:
    fitting = [(path, text) for path, text in texts.items() if abs(text.count("\n") - LINES) <= LINES // 10]
    return dict(random.Random(0).sample(fitting, min(len(fitting), TIMED_FILES)))


def main(folders: list[str]) -> None:
    python = python_files()
    print(f"{len(python)} Python files")
    compare_comments(python)
    compare_handlers(python)
    real: dict[Language | None, dict[str, str]] = defaultdict(dict, {Language.PYTHON: python})
    for path in (path for folder in folders for ending in SAMPLES for path in Path(folder).rglob(f"*.{ending}")):
        if path.is_file() and path.stat().st_size < LINES * 100:
            real[language_of(path.name, "")][str(path)] = path.read_text(errors="replace")
    print("Processor ms for 400 lines, median (worst)")
    print("comments for a new file, an edit and a rewrite; then the same for silent-errors")
    for ending in ("py", *SAMPLES):
        if texts := about_400_lines(real[language_of(f"a.{ending}", "")]):
            time_language(f"{ending}, {len(texts)} real files", texts)
        else:
            sample = SAMPLES[ending]
            time_language(f"{ending}, generated", {f"a.{ending}": sample * (LINES // sample.count("\n"))})


if __name__ == "__main__":
    main(sys.argv[1:])
