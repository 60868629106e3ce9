import pytest


@pytest.mark.parametrize(
    "command",
    [
        "make regen",
        "just test",
        "pytest protected/test_x.py -k colour",
        "mypy protected",
        "npx tsc --noEmit --outDir protected",
        "jest --coverage protected",
        "gcc -Wno-error protected/a.c",
        "go test ./protected/...",
        "go generate ./...",
        "go run ./protected/main.go",
        "cargo test",
        "terraform plan",
    ],
)
def test_the_projects_own_code_passes_as_unknown(lab, command):
    assert lab.decide(command) == "pass"
    assert not lab.is_understood(command)


@pytest.mark.parametrize(
    "command",
    ["go vet ./protected/...", "go build ./...", "go mod why x", "shellcheck protected/x.sh", "cargo fmt -- --check"],
)
def test_what_changes_nothing_is_understood(lab, command):
    assert lab.is_understood(command)
    assert lab.changes(command) == []


@pytest.mark.parametrize(
    "command",
    [
        "gcc -O2 -o {}/config.txt a.c",
        "pytest --junitxml={}/report.xml",
        "tsc --outDir {}",
        "go build -o {}/config.txt .",
        "go build -o {}/ ./...",
        "go test ./... -coverprofile {}/c.out",
        "go tool cover -html=c.out -o {}/c.html",
        "go run -buildmode pie ./cmd/x {}/config.txt",
        "golangci-lint run --output.sarif.path {}/report",
        "biome check --reporter-file {}/report",
        "go run ./cmd/x {}/config.txt",
        "cargo run -- {}/config.txt",
        "terraform -chdir={} plan -out=plan",
    ],
)
def test_named_outputs_are_judged(lab, command):
    assert lab.decide(command.format("protected")) in ("deny", "ask")
    assert lab.decide(command.format("build")) == "pass"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("go fmt", {"a.go"}),
        ("go fmt ./...", {"a.go", "src/b.go"}),
        ("gofmt -w .", {"a.go", "src/b.go", "vendor/c.go"}),
        ("go mod tidy", {"go.mod", "go.sum"}),
        ("go mod tidy -diff", set()),
        ("cargo +nightly fmt --all", {"src/main.rs"}),
        ("cargo clippy --fix", {"src/main.rs"}),
        ("cargo clippy", set()),
        ("cargo add serde", {"Cargo.toml", "Cargo.lock"}),
    ],
)
def test_changes(lab, command, expected):
    for name in ("go.mod", "a.go", "src/b.go", "vendor/c.go", "Cargo.toml", "src/main.rs"):
        lab.write(name)
    assert lab.changed(command) == expected
