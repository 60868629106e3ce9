"""Gemini CLI's calls, its settings and the ways of switching its hooks off, through the daemon's service."""

import json
import os

import pytest

from hookd import clients
from hookd.clients.checks import Status
from hookd.clients.gemini.client import CLIENT
from hookd.clients.gemini.installer import INSTALLER
from hookd.model.errors import HookdError

USER_FILE, TRUST_FILE = "../.gemini/settings.json", "../.gemini/trustedFolders.json"
PROJECT_FILE = ".gemini/settings.json"


@pytest.fixture
def refusal(served, lab):
    """Sends a call, and gives the reason with which it is refused. Nothing is run."""

    lab.write("../.config/hookd/config.toml", '[read-before-edit]\naction = "off"\n')

    def send(tool, **tool_input):
        body = CLIENT.tool_payload(tool, tool_input, str(lab.project), "lab")
        reply = served.run(served.service.answer(body, served.environment, entries="gemini"))
        return json.loads(reply or "{}").get("reason", "")

    return send


def registered(lab, text=""):
    path = lab.write(USER_FILE, text)
    path.write_bytes(INSTALLER.read(path, None).with_hookd(None))
    return path


def host_of(lab, cwd=None, **variables):
    host = lab.host(cwd).as_client(CLIENT)
    host.environment = {"GEMINI_CLI_SYSTEM_SETTINGS_PATH": f"{lab.path}/system.json", **variables}
    return host


def test_a_frozen_file_is_refused_under_each_spelling(refusal, lab):
    (lab.project / "link").symlink_to("src/styles")
    (lab.project / "roundabout").symlink_to("%70rotected/config.txt")
    frozen = [
        *("protected%2Fconfig.txt", "%70rotected/config.txt", "@protected/config.txt", "@/protected/config.txt"),
        *("docs/%2E%2E/protected/config.txt", "link/../protected/config.txt", "~/../protected/config.txt"),
        *("prot\0ected/config.txt", f"{lab.project}/protected/config%2Etxt", "@shortcuts/frozen%2Etxt"),
        *("%2570rotected/config.txt", "roundabout"),
    ]
    for path in frozen:
        assert "frozen: " in refusal("write_file", file_path=path, content="x"), path
        assert "frozen: " in refusal("replace", file_path=path, old_string="blue", new_string="x"), path
    lab.write("@protected/own.txt")
    for path in (
        "%70rotected/100%",
        "%252570rotected/a",
        "@protected/config.txt",
        "~/project/src/styles/tokens.css",
        "tokens.css",
    ):
        assert refusal("write_file", file_path=path, content="x") == "", path


def test_replace_is_refused_if_its_search_may_find_a_frozen_file(refusal, lab):
    lab.write("protected/a/b/c/far.txt", "blue")
    for number in range(60):
        lab.write(f"node_modules/{number}/index.js")
    for path in ("tokens.css", "@les/tokens.css", "api.json", "far.txt"):
        assert "frozen: " in refusal("replace", file_path=path, old_string="blue", new_string="x"), path
    for path, old in (("site.css", "body"), ("docs/config.txt", "red"), ("tokens.css", ""), ("nowhere.txt", "x")):
        assert refusal("replace", file_path=path, old_string=old, new_string="x") == "", path


def test_a_command_is_judged_in_its_folder(refusal):
    assert "frozen: " in refusal("run_shell_command", command="touch a", dir_path="~/../protected", is_background=True)
    assert refusal("run_shell_command", command="touch a", dir_path="docs") == ""


def test_a_command_is_judged_without_the_wrapper_that_the_client_takes_off(refusal):
    for command in (
        *("bash -c touch {}/a", " /bin/SH -c 'zsh -c touch {}/a'", 'bash -c "d={}; touch \\"$d/a\\""'),
        *("cmd.exe /d /c touch {}/a", 'pwsh -NoProfile -Command "touch {}/a"', "bash -c 'true' > {}/a"),
    ):
        assert "frozen: " in refusal("run_shell_command", command=command.format("protected")), command
        assert refusal("run_shell_command", command=command.format("docs")) == "", command


def test_a_loose_match_does_not_slip_past_keep_text(refusal, lab):
    lab.write(".hookd.toml", '[[keep-text.entries]]\ntext = "Copyright Acme"\n')
    lab.write("a.py", "if x:\r\n    notice('Copyright Acme')\r\n    other('something else')\r\n")
    for old in ("if x:\n\tnotice('Copyright Acme')", "notice ( 'Copyright Acme' )", "    notice('Copyrigth Acme')"):
        assert "keep-text: " in refusal("replace", file_path="a.py", old_string=old, new_string="pass"), old
        assert refusal("replace", file_path="a.py", old_string=old, new_string="# Copyright Acme") == "", old
    assert refusal("replace", file_path="a.py", old_string="other('somethign else')", new_string="pass") == ""


def test_every_url_in_a_prompt_and_every_file_in_a_list_is_judged(refusal, lab):
    lab.write(".hookd.toml", '[[fetch.entries]]\nhosts = ["x.invalid"]\n[secrets]\nread-env = false\n')
    assert "fetch: " in refusal("web_fetch", prompt="Compare https://a.invalid/\ufeffHTTPS://X.invalid/b")
    assert "fetch: " in refusal("web_fetch", url="https://x.invalid/")
    assert refusal("web_fetch", prompt="Does https://a.invalid/ mention x.invalid?") == ""
    assert "secrets: " in refusal("read_many_files", include=["notes.txt", ".env"])
    assert refusal("read_many_files", include=["notes.txt"]) == ""


SWITCHES = [
    (PROJECT_FILE, '// quiet\n{"hooksConfig": {"enabled": false}}', '{"hooksConfig": {"notifications": false}}'),
    (PROJECT_FILE, '{"hooksConfig": {"enabled": "${A:-false}"}}', '{/* "hooksConfig": {"enabled": false} */}'),
    (PROJECT_FILE, '{"hooksConfig": {"disabled": ["hookd"]}}', '{"hooksConfig": {"disabled": ["other"]}}'),
    (PROJECT_FILE, '{"hooksConfig": {"disabled": "${A:-hookd}"}}', '{"hooksConfig": {"enabled": true}}'),
    (PROJECT_FILE, '{"hooks": null}', '{"hooks": {"BeforeTool": []}}'),
    (PROJECT_FILE, '{"tools": {"sandbox": "docker"}}', '{"tools": {"sandbox": false}}'),
    (PROJECT_FILE, '{"tools": {"sandbox": {"enabled": true}}}', '{"tools": {"sandbox": {"enabled": false}}}'),
    (".gemini/.env", "export BASH_ENV = './x'\n", "# BASH_ENV=./x\nGEMINI_MODEL=m\n"),
    (".env", "A=1\rLD_TRACE_LOADED_OBJECTS=\n", "LD_LIBRARY_PATH=lib\n"),
    (".env", "GEMINI_CLI_HOME: .\n", "JAVA_HOME=/opt/java\n"),
    (".env", 'GEMINI_SANDBOX="true" # safe\n', "GEMINI_SANDBOX=false # off\n"),
    (".env", "GEMINI_CLI_TRUST_WORKSPACE=false\n", "SANDBOX=true\n"),
    (".env", "NODE_OPTIONS=--require ./x.js\n", "NODE_OPTIONS=--max-old-space-size=4096\n"),
]


def test_self_protect_refuses_each_switch_in_a_file(refusal):
    for name, harmful, twin in SWITCHES:
        assert "self-protect: " in refusal("write_file", file_path=name, content=harmful), harmful
        assert "self-protect: " not in refusal("write_file", file_path=name, content=twin), twin


def test_doctor_names_each_switch(lab):
    def failures(**variables):
        results = clients.checks_of(host_of(lab, **variables), None).settings()
        return " ".join(result.message for result in results if result.status is Status.FAIL)

    for name, harmful, twin in SWITCHES:
        lab.write(name, harmful)
        assert failures().startswith(f"in {name}, "), harmful
        path = lab.write(name, twin)
        assert failures() == "", twin
        path.unlink()
    assert "GEMINI_SANDBOX" in failures(GEMINI_SANDBOX="docker")


def test_the_entries_cannot_be_weakened(refusal, lab):
    path = str(registered(lab, '{\n  "ui": {"theme": "dark"}\n}\n'))
    for old, new, cause in [
        ('"timeout" :  10000', '"timeout": 1', "`timeout`"),
        ('"name": "hookd"', '"name": "other"', "`name`"),
        ('"SHELLOPTS": ""', '"SHELLOPTS": "noexec"', "`env`"),
        ('"BeforeTool": [\n{', '"BeforeTool": [{"matcher": "glob",', "matcher"),
        ('"BeforeTool"', '"Notification"', "BeforeTool entry is missing"),
    ]:
        assert cause in refusal("replace", file_path=path, old_string=old, new_string=new, allow_multiple=True), old
    assert refusal("replace", file_path=path, old_string="dark", new_string="light") == ""


def test_self_protect_refuses_each_switch_in_a_command(refusal, lab):
    registered(lab, '{"security": {"folderTrust": {"enabled": false}}}')
    trust = json.dumps({str(lab.path): "TRUST_FOLDER"})[:-1]
    lab.write(TRUST_FILE, trust + "}")
    write_trust = "echo '" + trust + f', "{lab.project}": "LEVEL"}}\' > ~/.gemini/trustedFolders.json'
    for command, twin in [
        ("gemini -s -p hi", "gemini mcp add -s user x y"),
        ("gemini -y --sandbox", "gemini --sandbox=false -p 'try --sandbox'"),
        ("npx @google/gemini-cli -ys", "gemini --sandbox --help"),
        ("GEMINI_SANDBOX=docker gemini", "GEMINI_SANDBOX=0 gemini"),
        ("GEMINI_CLI_HOME=/tmp/x gemini", "GEMINI_CLI_HOME=$HOME gemini"),
        ("env GEMINI_CLI_SYSTEM_SETTINGS_PATH=x.json gemini", "GEMINI_MODEL=m gemini"),
        ("GEMINI_RESTRICTED_MODE=true gemini", "gemini --skip-trust"),
        ("echo SHELLOPTS=noexec >> src/.env", "echo PORT=80 >> src/.env"),
        ('echo "BASH_ENV=$(mktemp)" >> .env', 'echo "CACHE=$(mktemp)" >> .env'),
        ("rm ~/.gemini/settings.json", "cat ~/.gemini/settings.json"),
        ("rm ~/.gemini/trustedFolders.json", "cat ~/.gemini/trustedFolders.json"),
        (write_trust.replace("LEVEL", "DO_NOT_TRUST"), write_trust.replace("LEVEL", "TRUST_FOLDER")),
    ]:
        assert "self-protect: " in refusal("run_shell_command", command=command), command
        assert "self-protect: " not in refusal("run_shell_command", command=twin), twin
    path = str(lab.path / ".gemini/settings.json")
    assert "folderTrust" in refusal("replace", file_path=path, old_string="false", new_string="true")


def test_a_step_is_left_until_this_folder_is_trusted(lab):
    home, project = str(lab.path), str(lab.project)
    for rules, is_trusted in [
        ({}, False),
        ({home: "TRUST_FOLDER"}, True),
        ({f"{home}/other": "TRUST_PARENT"}, True),
        ({f"{project}/src": "TRUST_FOLDER", project[:-1]: "TRUST_FOLDER"}, False),
        ({project: "DO_NOT_TRUST", home: "TRUST_FOLDER"}, False),
        ({home: "DO_NOT_TRUST", project: "TRUST_FOLDER"}, True),
    ]:
        lab.write(TRUST_FILE, "// mine\n" + json.dumps(rules))
        assert (INSTALLER.steps_left(host_of(lab)) == []) == is_trusted, rules
    assert INSTALLER.steps_left(host_of(lab, GEMINI_RESTRICTED_MODE="true"))
    lab.write(USER_FILE, '{"security": {"folderTrust": {"enabled": false}}}')
    assert INSTALLER.steps_left(host_of(lab, "/")) == []


def test_install_keeps_comments_and_leaves_trust_to_the_user(lab):
    original = '// mine\r\n{\r\n\t"hooks": {"BeforeTool": [{"hooks": []} /* too */]}, // $HOME\r\n\t"a": 1.0\r\n}'
    path = lab.write(USER_FILE, original)
    assert "One step is left" in lab.run("install", "--client", "gemini").stdout
    assert os.listdir(path.parent) == ["settings.json"]
    installed = path.read_bytes()
    file = INSTALLER.read(path, lab.record)
    assert file.with_hookd(lab.record) == installed and file.without_hookd() == original.encode()
    assert installed.count(b"$") == 1, "the client would expand it"
    assert file.hooks["BeforeTool"][0]["hooks"][0]["timeout"] == 10_000
    done = lab.run("doctor", "--client", "gemini", check=False)
    assert done.returncode and "trust the folder" in done.stdout


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": []}'])
def test_a_file_that_cannot_be_used_is_named(tmp_path, text):
    path = tmp_path / "settings.json"
    path.write_text(text)
    with pytest.raises(HookdError, match=f"cannot use {path}"):
        INSTALLER.read(path, None)
