import pytest

from hookd.model.session import Fact, Remember

KEY = "-----BEGIN " + "PRIVATE KEY-----\nnot a real key\n"
FILES = {
    "../.ssh/id_ed25519": KEY,
    "../.ssh/id_ed25519.pub": "ssh-ed25519 AAAA",
    "../.ssh/work": KEY,
    "../.ssh/config": "Host box\n",
    "../.aws/credentials": "[default]\n",
    "../.aws/config": "[default]\n",
    "../.npmrc": "//registry.example.invalid/:_authToken=made-up-token\n",
    ".npmrc": "//registry.example.invalid/:_authToken=${NPM_TOKEN}\n",
    "tls/server.pem": KEY,
    "tls/chain.pem": "-----BEGIN CERTIFICATE-----\n",
    "tls/talk.key": "slides",
    "api/.env.local": "A=1\n",
    "api/.env.local.sample": "A=\n",
    "empty.env": "",
}

PAIRS = [
    ("echo A=1 > .env", "echo A=1 >> .env"),
    ("echo A=1 | tee .env", "echo A=1 | tee -a .env"),
    (": > .env", ": > .env.example"),
    ("echo A=1 > api/.env.local", "echo A=1 > api/.env.local.sample"),
    ("truncate -s0 .env", "echo A=1 > .env.test; echo A=1 > empty.env"),
    ("cp .env.example .env", "cp -n .env.example .env"),
    ("[ -f .env ] && cp .env.example .env", "[ -f .env ] || cp .env.example .env"),
    ("mystery || cp .env.example .env", "if [ ! -e .env ]; then cp .env.example .env; fi"),
    ("[[ -f .env ]] && true || rm .env", "[[ -e .env ]] || echo A=1 > .env"),
    ("mv notes.txt .env", "mv .env .env.bak && cp .env.example .env"),
    ("mv .env .env.bak && rm .env.bak", "cp .env .env.bak && rm .env.bak"),
    ("mv .env /dev/null", "mv .env .env.bak; mystery; mv .env.bak .env"),
    ("rm .env", "git rm --cached .env"),
    ("rm -f .env*", "cp .env /tmp/.env && rm /tmp/.env"),
    ("rm -rf api", "rm -rf docs"),
    ("sed -i /A/d .env", "sed /A/d .env"),
    ("perl -pi -e s/a/b/ .env", "source .env && cat .env"),
    ("grep -v A .env > t && mv t .env", "grep -v A .env > t"),
    ("ln -sf notes.txt .env", "ln -s .env link"),
    ("ln -s .env link && echo > link", "echo .env >> .gitignore"),
    ("dd if=/dev/null of=.env", "chmod 600 .env"),
    ("node -e \"require('fs').writeFileSync('.env', '')\"", "node -e \"require('fs').readFileSync('.env')\""),
    ("echo > ~/.ssh/id_ed25519", "echo > ~/.ssh/id_ed25519.pub"),
    ("rm tls/server.pem", "rm tls/chain.pem tls/talk.key"),
    ("cat ~/.ssh/id_ed25519", "cat ~/.ssh/id_ed25519.pub"),
    ("head -3 ~/.ssh/work", "head -3 ~/.ssh/config"),
    ("cat ~/.ssh/*", "ls -la ~/.ssh"),
    ("grep -r . ~/.ssh", "grep -rl PRIVATE ~/.ssh"),
    ("base64 < ~/.ssh/id_ed25519", "ssh -i ~/.ssh/id_ed25519 box true"),
    ("cat tls/server.pem | tail", "cat tls/server.pem | wc -l; cat tls/chain.pem"),
    ("grep key ~/.aws/credentials", "grep -c key ~/.aws/credentials; cat ~/.aws/config"),
    ("cat ~/.npmrc", "cat .npmrc"),
    ("aws configure export-credentials", 'eval "$(aws configure export-credentials --format env)"'),
    ("aws --profile a sts assume-role | jq .", "aws sts get-caller-identity | jq ."),
    ("aws ecr get-login-password", "aws ecr get-login-password | docker login --password-stdin"),
    ("gcloud auth print-access-token", "t=$(gcloud auth print-access-token)"),
    ("gh auth token", "gh auth status; gh auth token > /dev/null"),
    ("openssl rsa -in tls/server.pem", "openssl rsa -in tls/server.pem -pubout"),
]


@pytest.fixture
def stocked(lab):
    for name, text in FILES.items():
        lab.write(name, text)
    lab.write("../.config/hookd/config.toml", '[destructive]\naction = "off"\n')
    return lab


def decisions(lab, tool, **tool_input):
    return {finding.decision for finding in lab.findings(tool, tool_input) if finding.rule == "secrets"}


def test_each_asks_and_its_twin_passes(stocked):
    assert [command for command, _ in PAIRS if decisions(stocked, "Bash", command=command) != {"ask"}] == []
    assert [twin for _, twin in PAIRS if decisions(stocked, "Bash", command=twin)] == []


def test_file_tools(stocked):
    env, key = f"{stocked.project}/.env", f"{stocked.path}/.ssh/id_ed25519"
    assert decisions(stocked, "Write", file_path=env, content="") == {"ask"}
    assert not decisions(stocked, "Write", file_path=f"{env}.test", content="")
    assert not decisions(stocked, "Edit", file_path=env, old_string="API", new_string="MY")
    assert decisions(stocked, "Read", file_path=key) == {"ask"}
    assert not decisions(stocked, "Read", file_path=env)
    assert decisions(stocked, "Grep", pattern=".", path=key, output_mode="content") == {"ask"}
    assert not decisions(stocked, "Grep", pattern=".", path=key, output_mode="count")


def test_printing_env_is_a_setting(lab):
    lab.write(".hookd.toml", "[secrets]\nread-env = false\n")
    assert decisions(lab, "Read", file_path=f"{lab.project}/.env") == {"ask"}
    assert decisions(lab, "Bash", command="grep API .env") == {"ask"}
    assert not decisions(lab, "Bash", command="source .env; cat .env.example; grep -q API .env")


def test_the_sessions_own_and_temp_files_pass(stocked, tmp_path):
    (tmp_path / "key.pem").write_text(KEY)
    stocked.session.facts.add(Remember(Fact.CREATED, f"{stocked.project}/.env"))
    assert not decisions(stocked, "Bash", command=f"cat {tmp_path}/key.pem; rm .env {tmp_path}/key.pem")
