"""Which file names are those of code and documents that people write."""

from hookd.model.paths import name_of

_CODE = (
    "py pyi js jsx mjs cjs ts tsx mts cts go rs java kt kts scala swift c h cc cpp cxx hpp m mm cs fs rb php pl pm lua "
    "r jl ex exs erl hs ml clj dart zig nim sh bash zsh fish ps1 sql graphql proto tf nix gradle cmake mk "
    "html htm css scss sass less vue svelte astro erb j2 jinja tmpl hbs json jsonc yaml yml toml ini cfg xml"
)
_DOCUMENTS = "md mdx markdown rst adoc txt tex org"
ENDINGS = tuple(f".{ending}" for ending in f"{_CODE} {_DOCUMENTS}".split())
NAMES = frozenset({"Makefile", "Dockerfile", "Justfile", "justfile", "Gemfile", "Rakefile", "README", "go.mod"})
_GENERATED_ENDINGS = (".min.js", ".min.css", "-lock.json", "-lock.yaml")


def has_source_name(path: str) -> bool:
    name = name_of(path)
    return (name.endswith(ENDINGS) or name in NAMES) and not name.endswith(_GENERATED_ENDINGS)
