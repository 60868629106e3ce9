import json

import pytest

from hookd.clients.codex.switches import SWITCHES
from hookd.clients.codex.trust import own_hooks
from hookd.model.effects import Run

WAITING = [
    *("bash", "bash --norc -i", "sh -s x", "zsh -l", "fish", "/usr/bin/python3.12", "python -i a.py", "python3 -u -"),
    *("node", "node -r dotenv/config", "irb", "php -a", "psql -h db -U me app", "sqlite3 -header a.db", "mysql -p app"),
    *("redis-cli -n 2", "ssh host", "ssh -t host bash", "docker exec -it web sh", "docker compose exec db psql"),
    *("docker run --rm -it ubuntu", "kubectl exec -it pod -- bash", "cat | sh", "cat - | tee log | bash", "sudo -i"),
    *("env A=1 timeout 9 python3", "uv run python", "bash -c 'cd src && exec bash'", "echo a | bash < /dev/tty"),
    *("cat /dev/stdin | sh", "bash /dev/stdin", "script -q /dev/null", "python manage.py shell", "bin/rails c"),
]
NOT_WAITING = [
    *("bash -c ls", "bash -lc ls", "bash scripts/count.sh -s", "bash <<E\nls\nE", "bash <<E\nE", "sh <<< $(date)"),
    *("echo ls | sh", "cat notes.txt | python3", "sh < notes.txt", "bash < /dev/null", "bash &", "bash --version"),
    *("python3 -c 1", "python -m pytest -i", "python a.py -i", "python3 - <<E\n1\nE", "python -V", "node -e 1"),
    *("node --test", "node -v", "psql -c 'select 1'", "psql app -f a.sql", "psql -l", "sqlite3 a.db .tables"),
    *("mysql app -e 'select 1'", "redis-cli ping", "ssh host ls", "ssh -N -L 1:a:2 host", "ssh -T git@example.com"),
    *("docker exec -it web sh -c ls", "docker run -dit ubuntu bash", "docker run ubuntu bash", "cat", "which python"),
    *("find . -name '*.sh' | xargs -n1 bash", "perl -pe s/a/b/", "python manage.py shell -c 1", "rails test"),
]


def test_runs_that_would_wait_for_commands(lab):
    def waits(command):
        return any(SWITCHES.takes_unseen_input(run) for run in lab.effects(command) if isinstance(run, Run))

    assert [command for command in WAITING if not waits(command)] == []
    assert list(filter(waits, NOT_WAITING)) == []


def test_a_shell_is_refused_in_codex_alone(codex, lab):
    assert "would wait for commands" in codex.refusal("bash")
    assert lab.decide("bash") == "pass"


@pytest.fixture
def config(hooks_file):
    """The user's config.toml, which trusts hookd's entries."""
    path = hooks_file.with_name("config.toml")
    hooks = own_hooks(hooks_file.read_text())
    path.write_text("".join(f'[hooks.state."{hooks_file}:{h.place}"]\ntrusted_hash = "{h.digest}"\n' for h in hooks))
    return path


def test_ways_of_starting_codex(codex, config):
    config.with_name("off.config.toml").write_text("features.hooks = false")
    config.with_name("fast.config.toml").write_text('model = "a"')
    for stopped, passed in [
        ("codex exec --disable hooks go", "codex exec --disable plugins go"),
        ("codex --disable=hooks", "codex --disable hooks --help"),
        ("codex -c features.hooks=false exec go", "codex -c features.hooks=true exec go"),
        ("codex exec --config 'features={hooks=false}' go", "codex exec --config model=a go"),
        ("codex exec -c 'hooks.state={}' go", "codex exec 'set hooks.state={}'"),
        ("codex exec --ignore-user-config go", "codex exec --ignore-rules go"),
        ("codex exec -p off go", "codex exec -p fast go"),
        ("codex features disable hooks", "codex features enable hooks"),
        ("CODEX_HOME=/tmp/a npx @openai/codex exec go", "CODEX_HOME=~/.codex codex exec go"),
        ("HOME=/tmp/a codex exec go", "CODEX_HOME=/tmp/a codex login status"),
    ]:
        assert "self-protect" in codex.refusal(stopped), stopped
        assert not codex.refusal(passed), passed


def test_changes_to_codexs_files(codex, lab, config, hooks_file):
    def refusal(path, text):
        return codex.refusal(f"mkdir -p {path.parent}; cat > {path} <<'E'\n{text}\nE")

    trusted, hooks = config.read_text(), json.loads(hooks_file.read_text())["hooks"]
    other = [{"hooks": [{"type": "command", "command": "true"}]}]
    ours = hooks["PreToolUse"]

    def with_guards(groups, **more):
        return json.dumps({"hooks": hooks | {"PreToolUse": groups}} | more)

    for path, stopped, passed in [
        (lab.project / ".codex/config.toml", "[features]\nhooks = false", "[features]\nplugins = false"),
        (lab.project / "src/.codex/config.toml", "features = {\nhooks = false }", "[hooks.state]"),
        (config, f"features.codex_hooks = false\n{trusted}", f'model = "a"\n{trusted}'),
        (config, f"{trusted}enabled = false", f'{trusted}[hooks.state."b:stop:0:0"]\nenabled = false'),
        (config, trusted.replace("sha256:", "sha256:0", 1), f"{trusted}enabled = true"),
        (config.with_name("a.config.toml"), f"{trusted}enabled = false", 'model = "a"'),
        (config.with_name(".env"), "export BASH_ENV=/a", "HTTPS_PROXY=a"),
        (hooks_file, with_guards(other + ours), with_guards(ours + other)),
        (hooks_file, with_guards([ours[0] | {"matcher": "Edit"}]), with_guards(ours)),
        (hooks_file, with_guards(ours).replace('"timeout": 10', '"timeout": 9'), with_guards([*ours, {"hooks": []}])),
        (hooks_file, with_guards(ours, note="a"), with_guards(ours, description="a")),
        (hooks_file, with_guards([*ours, {"hooks": [{}]}]), with_guards(ours + other + other)),
    ]:
        assert "self-protect" in refusal(path, stopped), stopped
        assert not refusal(path, passed), passed
    for command in (f"rm {hooks_file}", f"rm {config}", "rm -r ~/.codex", f"sed -i /trusted_hash/d {config}"):
        assert "self-protect" in codex.refusal(command), command
