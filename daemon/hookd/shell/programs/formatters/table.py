"""What makes each formatter or fixer write, and which files it takes. A key of two words is a subcommand."""

from typing import Any, NamedTuple

from hookd.shell.options import Options


class Formatter(NamedTuple):
    """Lists are space-separated, and options go by their first name."""

    options: Options
    endings: str  # of the files that it picks from a folder; "*" for all
    writes: str = ""  # options that make it write; with none it writes unless told to check
    checks: str = ""
    default: str = ""  # the operand when there is none
    recurses: str = ""  # the option without which it stays out of subfolders
    unhides: str = ""  # the option without which it passes over hidden files
    ignore_files: str = ""  # in the current folder
    excludes: str = ""  # options that hold gitignore-like patterns
    reports: str = ""  # options that name a file to write
    heeds_git: bool = False
    is_javascript: bool = False  # the formatter expands globs itself, and its ignore files cover named files too


def _go(spec: str) -> Options:
    return Options(spec, single_dash=True)


def _javascript(spec: str, endings: str, writes: str = "", **fields: Any) -> Formatter:
    heeds_git = ".gitignore" in fields.get("ignore_files", "")
    return Formatter(Options(spec), endings, writes, heeds_git=heeds_git, is_javascript=True, **fields)


SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte"
STYLES = ".css .scss .less"
MARKDOWN = ".md .markdown"
WEB = f"{SCRIPTS} {STYLES} {MARKDOWN} .mdx .json .jsonc .json5 .yaml .yml .html .graphql .gql .hbs"
PYTHON = ".py .pyi"

_RUFF = Options(
    "config= select= ignore= extend-select= extend-ignore= fixable= unfixable= per-file-ignores= exclude= "
    "extend-exclude= line-length= target-version= output-format= o,output-file= cache-dir= stdin-filename= range= "
    "extension= color= fix fix-only no-fix add-noqa,add-ignore check diff show,show-files,show-settings"
)
_BIOME = _javascript(
    "write,fix,apply,apply-unsafe config-path= reporter= max-diagnostics= diagnostic-level= only= skip= since= "
    "stdin-file-path= indent-style= indent-width= line-width= colors= vcs-root= reporter-file= log-file=",
    f"{SCRIPTS} .css .json .jsonc .graphql .gql .grit .html .md .yaml .yml",
    "write",
    checks="stdin-file-path",
    default=".",
    reports="reporter-file log-file",
)
_GOFMT = Formatter(_go("r= local= srcdir= lang= modpath= m,max-len= cpuprofile="), ".go", "w")
_GOLANGCI_FORMATS = ("text", "json", "tab", "html", "checkstyle", "code-climate", "junit-xml", "teamcity", "sarif")
_GOLANGCI_REPORTS = [f"output.{name}.path" for name in _GOLANGCI_FORMATS]
_GOLANGCI = Options(
    "c,config= E,enable= D,disable= enable-only= timeout= build-tags= new new-from-rev= new-from-patch= "
    "new-from-merge-base= out-format= j,concurrency= color= fix d,diff stdin path-prefix= "
    + " ".join(f"{name}=" for name in _GOLANGCI_REPORTS)
)
_RUBOCOP = Formatter(
    Options("a,autocorrect,auto-correct,fix A,autocorrect-all,auto-correct-all x,fix-layout c,config= only= except= "
            "f,format= o,out= r,require= s,stdin="),
    ".rb .rake .gemspec /Gemfile /Rakefile", "a A x", "s", ".", reports="o",
)  # fmt: skip
_TAPLO = Formatter(Options("c,config= o,option= cache-path= stdin-filepath= check"), ".toml", "", "check", ".")
_SQLFLUFF = Formatter(Options("d,dialect= r,rules= e,exclude-rules= config="), ".sql", default=".")
_MARKDOWNLINT = _javascript(
    "f,fix c,config= i,ignore= ignore-path,p= o,output= r,rules=",
    MARKDOWN,
    "f",
    ignore_files=".markdownlintignore",
    excludes="i",
    reports="o",
)

FORMATTERS = {
    "prettier": _javascript(
        "w,write c,check config= ignore-path= parser= plugin= log-level= print-width= tab-width= trailing-comma= "
        "end-of-line= prose-wrap= arrow-parens= stdin-filepath= cache cache-location= cache-strategy=",
        WEB,
        "w",
        ignore_files=".gitignore .prettierignore",
    ),
    "eslint": _javascript(
        "fix fix-dry-run fix-type= c,config= ext= rule= plugin= parser= ignore-path= ignore-pattern= f,format= "
        "o,output-file= max-warnings= cache cache-location,cache-file= suppressions-location= print-config= stdin "
        "stdin-filename=",
        SCRIPTS,
        "fix",
        checks="stdin",
        default=".",
        ignore_files=".eslintignore",
        excludes="ignore-pattern",
        reports="o",
    ),
    "oxlint": _javascript(
        "fix fix-suggestions fix-dangerously c,config= A,allow= D,deny= W,warn= ignore-path= ignore-pattern= "
        "f,format= tsconfig=",
        SCRIPTS,
        "fix fix-suggestions fix-dangerously",
        default=".",
        ignore_files=".gitignore .eslintignore",
        excludes="ignore-pattern",
    ),
    "oxfmt": _javascript(
        "check list-different c,config= ignore-path= stdin-filepath= init lsp migrate= version,V",
        WEB,
        checks="check list-different stdin-filepath init lsp migrate",
        default=".",
        ignore_files=".gitignore .prettierignore",
    ),
    "stylelint": _javascript(
        "fix c,config= ignore-path,i= ignore-pattern,ip= f,formatter= o,output-file= custom-syntax= max-warnings= "
        "config-basedir= cache cache-location= stdin stdin-filename=",
        STYLES,
        "fix",
        ignore_files=".stylelintignore",
        excludes="ignore-pattern",
        reports="o",
    ),
    "standard": _javascript("fix", SCRIPTS, "fix", default=".", ignore_files=".gitignore"),
    "markdownlint": _MARKDOWNLINT,
    "markdownlint-cli2": _MARKDOWNLINT,
    "biome check": _BIOME,
    "biome format": _BIOME,
    "biome lint": _BIOME,
    "dprint fmt": _javascript(
        "c,config= excludes= stdin=",
        f"{WEB} .toml",
        checks="stdin",
        default=".",
        ignore_files=".gitignore",
        excludes="excludes",
    ),
    "ruff check": Formatter(
        _RUFF,
        f"{PYTHON} .ipynb",
        "fix fix-only add-noqa",
        "diff no-fix stdin-filename show",
        ".",
        excludes="exclude extend-exclude",
        reports="o",
        heeds_git=True,
    ),
    "ruff format": Formatter(
        _RUFF, f"{PYTHON} .ipynb", "", "check diff stdin-filename", ".", excludes="exclude", heeds_git=True
    ),
    "black": Formatter(
        Options("l,line-length= t,target-version= c,code= config= include= exclude= extend-exclude= force-exclude= "
                "W,workers= stdin-filename= check diff"),
        PYTHON, checks="check diff c", heeds_git=True,
    ),
    "isort": Formatter(
        Options("c,check,check-only diff,df d,stdout profile= l,line-length= s,skip,extend-skip= skip-glob,sg= "
                "extend-skip-glob= settings-path,settings-file,settings,sp= src,src-path= p,project= m,multi-line= "
                "extension,ext="),
        PYTHON, checks="c diff d show-files show-config", excludes="s skip-glob extend-skip-glob",
    ),
    "autopep8": Formatter(
        Options("i,in-place r,recursive exclude= select= ignore= max-line-length= j,jobs= p,pep8-passes= "
                "global-config="),
        ".py", "i", recurses="r", excludes="exclude",
    ),
    "yapf": Formatter(
        Options("i,in-place r,recursive e,exclude= style= l,lines="),
        ".py", "i", recurses="r", ignore_files=".yapfignore", excludes="e",
    ),
    "autoflake": Formatter(
        Options("i,in-place r,recursive c,check exclude= imports= j,jobs= config="),
        ".py", "i", "c", recurses="r", excludes="exclude",
    ),
    "docformatter": Formatter(Options("i,in-place r,recursive config="), ".py", "i", recurses="r"),
    "pyupgrade": Formatter(Options(), ""),
    "mdformat": Formatter(Options("check wrap= end-of-line="), ".md", checks="check"),
    "gofmt": _GOFMT,
    "gofumpt": _GOFMT,
    "goimports": _GOFMT,
    "golines": _GOFMT,
    "golangci-lint run": Formatter(_GOLANGCI, ".go", "fix", default=".", reports=" ".join(_GOLANGCI_REPORTS)),
    "golangci-lint fmt": Formatter(_GOLANGCI, ".go", "", "d stdin", "."),
    "rustfmt": Formatter(Options("check emit= edition= config= config-path= color="), ".rs", checks="check"),
    "clang-format": Formatter(_go("i style= n,dry-run assume-filename= lines="), "", "i", "n"),
    "clang-tidy": Formatter(_go("fix fix-errors p= checks= config= export-fixes="), "", "fix fix-errors"),
    "shfmt": Formatter(_go("w,write i,indent= ln,language-dialect= filename="), ".sh .bash .bats", "w"),
    "rubocop": _RUBOCOP,
    "standardrb": _RUBOCOP,
    "terraform fmt": Formatter(_go("write check"), ".tf .tfvars .tftest.hcl", "", "check", ".", recurses="recursive"),
    "taplo fmt": _TAPLO,
    "taplo format": _TAPLO,
    "stylua": Formatter(
        Options("c,check f,config-path= g,glob= indent-type= indent-width= column-width="),
        ".lua .luau", checks="c", ignore_files=".styluaignore",
    ),
    "yamlfmt": Formatter(_go("conf= exclude= formatter="), ".yaml .yml", checks="lint dry in", excludes="exclude"),
    "sqlfluff fix": _SQLFLUFF,
    "sqlfluff format": _SQLFLUFF,
    "swiftformat": Formatter(Options("config= exclude="), ".swift", checks="lint dryrun", excludes="exclude"),
    "ktlint": Formatter(Options("F,format"), ".kt .kts", "F", default="."),
    "google-java-format": Formatter(Options("i,r,replace n,dry-run"), "", "i", "n"),
    "codespell": Formatter(
        Options("w,write-changes S,skip= L,ignore-words-list= I,ignore-words= D,dictionary= x,exclude-file= "
                "q,quiet-level= i,interactive= config= toml= builtin= H,check-hidden"),
        "*", "w", default=".", unhides="H", excludes="S",
    ),
    "typos": Formatter(
        Options("w,write-changes c,config= exclude= format= locale= file-list= dump-config= hidden"),
        "*", "w", default=".", unhides="hidden", excludes="exclude", reports="dump-config", heeds_git=True,
    ),
}  # fmt: skip

# Subcommands that change nothing. Any other that is not in the table is unknown.
QUERIES = {"version", "help", "ci", "check", "lint", "linters", "formatters", "rule", "config", "explain", "parse"}
