"""Which language a file is written in."""

import re
from enum import StrEnum

from hookd.model.paths import name_of


class Language(StrEnum):
    PYTHON = "python"
    JAVASCRIPT = "javascript"
    TYPESCRIPT = "typescript"
    TSX = "tsx"
    GO = "go"
    RUST = "rust"
    JAVA = "java"
    C = "c"
    SHELL = "shell"
    CSS = "css"
    SCSS = "scss"
    HTML = "html"
    ASTRO = "astro"
    VUE = "vue"
    SVELTE = "svelte"


_ENDINGS = {
    Language.PYTHON: "py pyi pyw",
    Language.JAVASCRIPT: "js jsx mjs cjs",
    Language.TYPESCRIPT: "ts mts cts",
    Language.TSX: "tsx",
    Language.GO: "go",
    Language.RUST: "rs",
    Language.JAVA: "java",
    Language.C: "c h cc cpp cxx hh hpp",
    Language.SHELL: "sh bash zsh ksh bashrc bash_profile zshrc envrc",
    Language.CSS: "css pcss postcss",
    Language.SCSS: "scss sass less",
    Language.HTML: "html htm",
    Language.ASTRO: "astro",
    Language.VUE: "vue",
    Language.SVELTE: "svelte",
}
_INTERPRETERS = {
    Language.PYTHON: "python pypy uv",
    Language.JAVASCRIPT: "node nodejs",
    Language.TYPESCRIPT: "deno bun tsx ts-node",
    Language.SHELL: "sh bash dash ash ksh zsh",
}
BY_ENDING = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}
_BY_INTERPRETER = {name: language for language, names in _INTERPRETERS.items() for name in names.split()}
_SHEBANG = re.compile(r"#!(.{0,200})")


def language_of(path: str, text: str) -> Language | None:
    """A file's language, by its name or else by its shebang."""
    _, dot, ending = name_of(path).rpartition(".")
    if dot and ending.lower() in BY_ENDING:
        return BY_ENDING[ending.lower()]
    shebang = _SHEBANG.match(text)
    programs = [name_of(word).rstrip("0123456789.") for word in shebang[1].split()] if shebang else []
    return next((_BY_INTERPRETER[program] for program in programs if program in _BY_INTERPRETER), None)
