import json
import subprocess
from pathlib import Path

import pytest

from hookd.analysis.redaction.dotenv import secret_values
from hookd.analysis.redaction.output import find_leaks, masked
from tests.support.made_up import ENV, PASSWORD, TOKEN, letters, private_key

ROOT = Path(__file__).parents[2]
MASK = "[hookd-masked" + ":DB_PASSWORD]"
RANDOM = letters(32, seed=3)


def hide(text, known=None):
    return masked(text, find_leaks(text, known or {}))


def after(lab, tool, tool_input, response):
    return lab.event("PostToolUse", tool, tool_input, tool_response=response)


def shown(lab, output, command="make"):
    """What the model gets of a command's output."""
    verdict = lab.judge(after(lab, "Bash", {"command": command}, {"stdout": output}))
    assert "secrets" not in {finding.rule for finding in verdict.findings}
    return verdict.rewrites[0].new if verdict.rewrites else output


@pytest.fixture
def lab(lab):
    lab.write(".env", ENV)
    return lab


@pytest.mark.parametrize("prefix", ["ghp_", "glpat-", "sk-ant-api03-", "sk_live_", "xoxb-12-", "npm_", "AIza", "hvs."])
@pytest.mark.parametrize("before", ["", "é€😀 KEY=", "\x1b[31m", '"a\\n', "?t%3D"])
def test_a_token_is_masked_and_the_rest_stays(prefix, before):
    assert hide(f"{before}{prefix}{RANDOM} end").replace("]", "[").split("[")[-1] == " end"
    assert hide(f"{before}{prefix}{RANDOM} end").startswith(f"{before}[hookd-masked:")
    assert RANDOM[-8:] not in hide(f"{before}{prefix}{RANDOM} end")


@pytest.mark.parametrize(
    "text",
    [
        "npm_config_user_agent=npm/10 npm_package_devDependencies_i18next=1",
        "hf_hub_download_with_retries sk-your-api-key-goes-here sk_buff_head_initialization",
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        f"sha512-{letters(86)}== task-{RANDOM} password = 'hunter2hunter2'",
        'HEADER = "-----BEGIN ' + 'PRIVATE KEY-----"\ncommit ' + "3f2a" * 10 + "\n",
    ],
)
def test_what_only_resembles_a_secret_stays(text):
    assert hide(text) == text


@pytest.mark.parametrize("size", [48, 384, 400, 1200])
@pytest.mark.parametrize(
    "spell",
    [
        str,
        json.dumps,
        lambda key: key.replace("\n", "\r\n"),
        lambda key: key.replace("\n", " "),
        lambda key: "".join(f"+{line}" for line in key.splitlines(True)),
        lambda key: "".join(f"tls/a.pem:{number}:{line}" for number, line in enumerate(key.splitlines(True))),
    ],
)
def test_each_line_of_a_private_key_is_masked(size, spell):
    key = private_key(size)
    text = spell(key) + "\nafter"
    hidden, body = hide(text), key.splitlines()[1:-1]
    assert not any(line[1:12] in hidden for line in body)
    assert (hidden.count("\n"), hidden.count("masked:")) == (text.count("\n"), len(body))
    assert "-----END" in hidden


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        (f"export API_KEY='{PASSWORD}' # ours", PASSWORD),
        (f'SMTP_PASS="{PASSWORD} #1"\r', f"{PASSWORD} #1"),
        (f"# PROD_SECRET={PASSWORD}", PASSWORD),
        (f"DATABASE_URL=postgres://app:{PASSWORD}@db/app", PASSWORD),
        (f"DB=Server=db;Database=app;Password={PASSWORD};", PASSWORD),
        (f"SENTRY_DSN=https://{RANDOM}@errors.invalid/1", RANDOM),
        (f"MAILER={RANDOM}", RANDOM),
        ("DB_PASSWORD=correcthorsebatterystaple", "correcthorsebatterystaple"),
        ("DB_PASSWORD=short1!", None),
        ("DB_PASSWORD=postgres", None),
        ("DATABASE_URL=postgres://postgres:postgres@db/app", None),
        ("AUTH_URL=https://login.example.invalid/start", None),
        ("TOKEN_TTL=86400000", None),
        ("SSH_KEY=./keys/deploy.pem", None),
        ("API_KEY=${OTHER_API_KEY}", None),
        ("APP=my-application-name-2024", None),
        (f"CLIENT_ID={RANDOM}", None),
    ],
)
def test_which_values_of_an_env_file_are_secret(line, secret):
    values = secret_values(f"A=1\n{line}\nB=2\n")
    assert secret in values if secret else not values


def test_names_and_plain_values_arrive(lab):
    assert shown(lab, ENV, "cat .env") == ENV.replace(PASSWORD, MASK)


def test_an_env_file_in_a_subfolder_counts_and_so_does_a_changed_one(lab):
    lab.write("apps/api/.env.local", f"SECRET=é{RANDOM}")
    assert RANDOM not in shown(lab, f"é{RANDOM}")
    lab.write(".env", "SECRET=changed-4711")
    assert "4711" not in shown(lab, "changed-4711")


def test_what_is_in_a_tracked_file_is_left_alone(lab):
    path = lab.write("fixture.txt", f"{PASSWORD} {TOKEN}")
    reading = after(lab, "Read", {"file_path": str(path)}, {"type": "text", "file": {"content": path.read_text()}})
    assert lab.judge(reading).rewrites
    lab.bash("git add fixture.txt")
    assert not lab.judge(reading).rewrites
    assert shown(lab, PASSWORD) == PASSWORD
    assert shown(lab, TOKEN, "cat fixture.txt") == TOKEN
    assert TOKEN not in shown(lab, TOKEN)


def test_a_result_of_several_megabytes_keeps_its_shape(live):
    response = {"stdout": "line\n" * 500_000 + PASSWORD, "stderr": "", "interrupted": False}
    reply = live.send(after(live, "Bash", {"command": "make"}, response))
    expected = response | {"stdout": response["stdout"].replace(PASSWORD, MASK)}
    assert json.loads(reply.stdout)["hookSpecificOutput"]["updatedToolOutput"] == expected


def test_the_switch_needs_trust_in_a_profile(lab):
    lab.write(".hookd.toml", "[secrets]\nmask = false\n")
    assert shown(lab, PASSWORD) == MASK
    lab.run("trust", "--yes")
    assert shown(lab, PASSWORD) == PASSWORD
    assert lab.decide(f"echo '{MASK}' > new.txt") == "pass"


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        (f"echo 'A={MASK}' >> .env", "deny"),
        (f"cat > new.txt <<E\n{MASK}\nE", "deny"),
        (f"sed -i 's/sky/{MASK}/' new.txt", "deny"),
        (f"python3 -c \"open('new.txt', 'w').write('{MASK}')\"", "deny"),
        (f"grep -rF '{MASK}' . 2>/dev/null", "pass"),
        ("echo '[redacted]' > new.txt", "pass"),
    ],
)
def test_a_command_that_writes_a_mask_is_refused(lab, command, decision):
    lab.write("new.txt", "sky\n")
    assert lab.decide(command) == decision


def test_a_file_tool_may_keep_a_mask_but_not_add_one(lab):
    path = str(lab.write("new.txt", f"a {MASK}\n"))

    def rules(tool, **fields):
        return {finding.rule for finding in lab.findings(tool, {"file_path": path, **fields})}

    assert "secrets" not in rules("Write", content=f"b {MASK}\n")
    assert "secrets" in rules("Write", content=MASK * 2)
    assert "secrets" in rules("Edit", old_string="a ", new_string=MASK)
    assert "secrets" in rules("mcp__files__write_file", content=MASK)


def test_the_ledger_lacks_an_env_value_that_nothing_else_gives_away(live):
    live.write(".env", "SECRET=blue-otter-42\n")
    live.begin("touch protected/config.txt blue-otter-42")
    assert [line["command"] for line in live.ledger()] == ["touch protected/config.txt [redacted]"]


def test_this_project_has_nothing_to_mask():
    """Its sources and its lock file, but for the file of made-up secrets."""
    names = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, text=True).stdout.split("\0")
    files = [ROOT / name for name in names if (ROOT / name).is_file() and not name.endswith("secrets.txt")]
    if not files:
        pytest.skip("not a checkout")
    assert [(path, leak) for path in files for leak in find_leaks(path.read_text(errors="replace"), {})] == []


def test_the_diff_and_the_page_lack_an_env_value_that_was_removed_from_a_file(live):
    live.write("memo.txt", f"use {PASSWORD} here\n")
    live.call("make", "echo gone > memo.txt")
    assert "Its content is not shown" in live.run("diff").stdout
    (session,) = json.loads(live.run("status", "--json").stdout)["sessions"]
    live.run("report", "--session", session["id"], "--html", live.path / "page.html")
    assert "use [redacted] here" in (live.path / "page.html").read_text()


def test_a_mask_cannot_be_written_into_a_notebook(live):
    live.write("a.ipynb", "{}")
    for source, is_refused in (("key = '[hookd-" + "masked:KEY]'", True), ("key = 1", False)):
        reply = live.pre("NotebookEdit", {"notebook_path": str(live.project / "a.ipynb"), "new_source": source})
        assert ("would write a mask" in reply.text) is is_refused
