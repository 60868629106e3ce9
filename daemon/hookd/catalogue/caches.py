"""The folders where package managers and compilers keep what they can fetch or build again."""

from itertools import groupby

from hookd.model.paths import name_of

_CACHE_HOMES = (".cache", "Library/Caches")
_IN_A_CACHE_HOME = """
    pip pip-tools pipenv uv pypoetry pdm hatch pre-commit rattler npm yarn Yarn pnpm node/corepack node-gyp deno bun
    typescript Cypress ms-playwright puppeteer electron go-build golangci-lint gopls composer Homebrew CocoaPods
    org.swift.swiftpm org.carthage.CarthageKit ccache sccache zig coursier Coursier bazelisk mise vcpkg/archives gem
"""
_IN_THE_HOME = """
    .npm .yarn/cache .yarn/berry/cache .pnpm-store .local/share/pnpm/store Library/pnpm/store .bun/install/cache
    .node-gyp .cargo/registry .cargo/git go/pkg/mod .m2/repository .gradle/caches .gradle/wrapper/dists .ivy2/cache
    .nuget/packages .local/share/NuGet/http-cache .composer/cache .bundle/cache .gem/specs .pub-cache .hex/packages
    .cabal/packages .conda/pkgs miniconda3/pkgs anaconda3/pkgs miniforge3/pkgs .ccache .terraform.d/plugin-cache
"""

# Relative to the home folder.
_CACHES = (
    *(f"{folder}/{name}" for folder in _CACHE_HOMES for name in _IN_A_CACHE_HOME.split()),
    *_IN_THE_HOME.split(),
)
CACHES_BY_NAME = {name: tuple(caches) for name, caches in groupby(sorted(_CACHES, key=name_of), name_of)}
