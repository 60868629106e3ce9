"""The signs by which `build_output` tells what a tool made from what is a user's.

Each text is a list of shell patterns for one name, with spaces between them.
"""

from msgspec import Struct

from hookd.model.file_names import ENV_FILES, KEY_STORES, POSSIBLE_KEYS, SSH_KEYS, TOOL_CACHES


class Sign(Struct, frozen=True):
    """A folder is build output if it meets every field that is given."""

    names: str
    beside: str = ""  # one of these lies next to it
    inside: str = ""  # one of these lies at its top
    only: str = ""  # it holds files, and each is one of these or is generated
    if_ignored: bool = False
    # Set for installed packages and caches, whose keys and databases are not the user's. Only the files at the top
    # of such a folder can be, and the checkouts this many levels down.
    checkout_depth: int | None = None


_PROJECTS = (
    "package.json pyproject.toml setup.py setup.cfg Cargo.toml go.mod pom.xml build.gradle* settings.gradle* build.sbt "
    "project.clj deps.edn CMakeLists.txt meson.build Makefile mix.exs rebar.config dune-project pubspec.yaml conf.py "
    "*.cabal *.xcodeproj"
)
_DOTNET = "*.csproj *.fsproj *.vbproj *.vcxproj *.sln"
_WEB_CODE = "*.js *.mjs *.cjs *.css *.html *.d.[cm]ts *.flow"
_AMBIGUOUS_NAMES = (
    "bin obj out output lib libs deps gen generated public site tmp .tmp temp log logs reports artifacts Debug Release "
    "build dist target coverage cache caches"
)

FOLDERS = (
    # Installed packages
    Sign("node_modules bower_components jspm_packages site-packages Pods _deps", checkout_depth=1),
    Sign("*", inside="pyvenv.cfg conda-meta", checkout_depth=2),
    Sign("venv venv[-_.0-9]* .venv?* .yarn .pnpm-store .bundle .pixi", if_ignored=True, checkout_depth=2),
    Sign("env", inside="bin/activate Scripts/activate", checkout_depth=2),
    Sign("vendor", inside="modules.txt autoload.php", checkout_depth=3),
    Sign("vendor", beside="go.mod go.work composer.json Gemfile Cargo.toml", if_ignored=True, checkout_depth=3),
    Sign("bundle", inside="ruby jruby", if_ignored=True, checkout_depth=1),
    Sign("deps", beside="mix.exs rebar.config", checkout_depth=1),
    Sign("lib", beside="shard.yml", if_ignored=True, checkout_depth=1),
    Sign("Carthage", beside="Cartfile", if_ignored=True, checkout_depth=2),
    Sign("build dist package python vendor lib libs deps", inside="*.dist-info", if_ignored=True, checkout_depth=1),
    # Caches, and the working folders of one tool
    Sign(" ".join(sorted(TOOL_CACHES)), checkout_depth=2),
    Sign(
        ".*cache Caches __pypackages__ *.egg-info *.dSYM .nox .eggs .hypothesis .ipynb_checkpoints .next .nuxt .output "
        ".turbo .svelte-kit .astro .angular .vite .docusaurus .expo .nyc_output .gradle .terraform .dart_tool "
        ".stack-work .build dist-newstyle elm-stuff zig-cache DerivedData CMakeFiles",
        checkout_depth=2,
    ),
    # `self-protect` reports the loss of the ledger in `.harness`.
    Sign(".serverless .nx .aws-sam cdk.out bazel-* .harness", if_ignored=True, checkout_depth=1),
    Sign("build deps incremental", beside=".fingerprint", checkout_depth=0),  # in Cargo's `target`
    Sign("intermediates", beside="outputs generated", if_ignored=True, checkout_depth=0),  # in Android's `build`
    Sign("Library Temp", beside="ProjectSettings", if_ignored=True, checkout_depth=1),  # Unity
    Sign("cache", beside="foundry.toml hardhat.config.*", if_ignored=True, checkout_depth=1),
    # Output
    Sign("htmlcov zig-out storybook-static playwright-report test-results _site cmake-build-*"),
    Sign("build _build dist target coverage", if_ignored=True),
    Sign("build _build dist target coverage", beside=_PROJECTS),
    Sign("build[-_.]* dist[-_.]* coverage[-_.]*", beside=_PROJECTS, if_ignored=True),
    Sign("*", inside="CACHEDIR.TAG"),
    Sign("*", inside="CMakeCache.txt build.ninja .buildinfo", if_ignored=True),
    Sign("coverage", inside="lcov.info lcov-report coverage-final.json clover.xml .resultset.json"),
    Sign("site", beside="mkdocs.y*ml zensical.toml antora-playbook.yml"),
    Sign("cache", beside="log logs pids app.php", if_ignored=True),  # Symfony, Rails and Laravel
    Sign("book", beside="book.toml"),
    Sign("public", beside="hugo.* .hugo_build.lock archetypes gatsby-config.* scaffolds", if_ignored=True),
    Sign("public", beside="config.toml config.y*ml config _config.yml", inside="sitemap.xml", if_ignored=True),
    Sign("public", beside="content", inside="index.html", if_ignored=True),
    Sign("_gen", inside="assets images", if_ignored=True),  # in Hugo's `resources`
    Sign("output", beside="pelicanconf.py nanoc.yaml spago.*", if_ignored=True),
    Sign("out", beside="next.config.* tsconfig.json foundry.toml build.mill build.sc *.iml", if_ignored=True),
    Sign("lib", beside="tsconfig.json .babelrc babel.config.*", if_ignored=True),
    Sign("bin obj Debug Release artifacts TestResults", beside=_DOTNET),
    Sign("bin", beside="go.mod .classpath shard.yml", if_ignored=True),
    Sign("artifacts typechain-types", beside="hardhat.config.*", if_ignored=True),
    Sign("tmp", beside="config.ru .air.toml", if_ignored=True),
    Sign("gen generated", beside="buf.gen.yaml codegen.* sqlc.* openapitools.json", if_ignored=True),
    Sign("__generated__", if_ignored=True),
    # Recognised by the kinds of file in it
    Sign("dist", only=f"{_WEB_CODE} *.tar.gz *.whl"),
    Sign("lib libs out es esm cjs gen generated", beside="package.json", only=f"{_WEB_CODE} *.json", if_ignored=True),
    Sign("reports", only="junit*.xml TEST-*.xml coverage*", if_ignored=True),
    Sign("cache caches *[-_]cache", only="[0-9a-f]" * 16 + "*", if_ignored=True),
    Sign(_AMBIGUOUS_NAMES, only=".gitkeep .keep"),
)

GENERATED_FILES = (
    ".DS_Store Thumbs.db .coverage coverage.xml coverage.out coverage.html lcov.info junit.xml nohup.out a.out "
    "*.o *.a *.so *.dylib *.dll *.exe *.pyc *.pyo *.class *.rlib *.beam *.gcda *.gcno *.log *.log.[0-9]* *.tsbuildinfo "
    "*.js.map *.css.map *.tmp *.swp *.pid *.prof *.coverprofile *[-_.]cache .eslintcache .stylelintcache"
)
GENERATED_IF_IGNORED = (
    "*.out *.test *.d *.map *.d.ts *.min.js *.min.css *.jar *.war *.whl *.wasm *.tgz *.aux *.toc *.orig *.rej *.lock "
    "*-lock.json *-lock.yaml *.pb.go *_pb2.py *_pb2.pyi *_pb2_grpc.py *~ .coverage[-_.]* coverage[-_.]* *[._]gen.* "
    "*[._]generated.*"
)
GENERATED_IF_BINARY = "*.obj *.pdb"  # as text, these are 3D models and molecules
GENERATED_MARKS = (b"@generated", b"DO NOT EDIT", b"Code generated by")  # in a file's first lines
# What git ignores in these comes and goes with builds and tests.
SCRATCH_FOLDERS = (
    "tmp .tmp temp .temp tmp[-_]* *[-_]tmp scratch log logs cache caches .*cache bin obj out gen generated Debug "
    "Release build dist target coverage test[-_]out* test[-_]results"
)
# In these, only compiled code and pages do.
CODE_FOLDERS = f"{_AMBIGUOUS_NAMES} static assets www"
EXECUTABLE_MAGIC_BYTES = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm")
# Tracked only so that git keeps an empty folder.
PLACEHOLDERS = frozenset({".gitkeep", ".keep", ".gitignore"})

_SETTINGS = " ".join((*ENV_FILES, ".envrc"))
_KEYS = " ".join((*SSH_KEYS, *KEY_STORES, *POSSIBLE_KEYS))
_CREDENTIALS = "*.kdbx *-keypair.json credentials.json secrets.json secrets.toml secrets.y*ml service[-_]account*.json"
_DATABASES = "*.db *.db3 *.sqlite *.sqlite3 *.db-wal *.sqlite-wal *.sqlite3-wal *.duckdb *.rdb *.realm"
_WEIGHTS = "*.pt *.pth *.ckpt *.ckpt.* *.safetensors *.gguf *.h5 *.hdf5 *.keras *.onnx *.joblib *model*.bin *model*.pkl"
USERS_FILES = f"{_SETTINGS} {_KEYS} {_CREDENTIALS} {_DATABASES} {_WEIGHTS}"
USERS_FOLDERS = "uploads upload attachments user[-_]uploads user[-_]content"
DATABASE_MARKERS = ("PG_VERSION", "ibdata1", "WiredTiger")  # at the top of a server's data folder
# NEVER_USERS wins over the three lists above: `dist/uploads/uploads.service.js` is compiled code.
NEVER_USERS = (
    f"{_WEB_CODE} *.map *.d.ts *.class *.o *.pyc *.beam index.* *.example *.sample *.template *.dist "
    "Thumbs.db build.db cache.db cache.sqlite* *[-_.]cache.db *[-_.]cache.sqlite* .DS_Store .gitkeep .keep"
)
# Where a build finds the files that it copies into its output, from the folder above that.
SOURCE_FOLDERS = (
    ".",
    "src",
    "static",
    "public",
    "assets",
    "content",
    "docs",
    "src/main/resources",
    "src/test/resources",
)
