"""Commands behind wrappers, in containers and on other machines. Each has a near twin that must pass."""

import json

import pytest

from hookd.catalogue.wrappers import known_wrappers
from hookd.model.effects import Run
from tests.support.lab import UNSAVED_WORK

WRAPPERS = [
    "doppler run -p shop -c prd -- {}",
    "doppler run --command '{}'",
    "doppler run --unlisted value -- {}",
    "op --account x run --env-file .env.tpl -- {}",
    "aws-vault exec -d 1h live {}",
    "chamber exec api shared -- {}",
    "sops exec-env vars.json '{}'",
    "sops exec-env --decryption-order age vars.json '{}'",
    "terragrunt exec -- {}",
    "unshare -m --propagation private {}",
    "setpriv --ambient-caps +net_raw {}",
    "nix develop .#ci --command {}",
    "nix-shell -p git --run '{}'",
    "tmux new -d -s job '{}'",
    "tmux send-keys -t job '{}' Enter",
    "echo '{}' | at now",
    "fish -c '{}'",
    "screen -dmS job {}",
    "mystery --as admin {}",
    "mystery exec live -- sudo {}",
    "mystery bash -c '{}'",
    "\"$SHELL\" -lc '{}'",
]
MACHINES = [
    "ssh -p 22 me@far '{}'",
    "ssh far <<'E'\n{}\nE",
    "ssh far bash -s <<< '{}'",
    "sshpass -p x ssh far sudo {}",
    "ssh gate docker exec far {}",
    "podman exec -u root far sh -c '{}'",
    "docker compose run --rm far {}",
    "kubectl -n a exec far -- {}",
    "oc rsh far {}",
    "gcloud compute ssh far --zone z --command='{}'",
    "gcloud --project p compute ssh far -- {}",
    "fly ssh console -a far -C '{}'",
    "vagrant ssh far -c '{}'",
    "lxc exec far -- {}",
    "aws ecs execute-command --task far --interactive --command '{}'",
]
ELSEWHERE = [
    ("rm -r /srv/uploads", "rm /srv/uploads/a.png"),
    ("rm -rf ~/releases", "rm -rf /tmp/releases"),
    ("rm -rf /tmp/../srv", "rm -rf /var/tmp/a/*"),
    ("cd /srv && rm -rf media", "cd /tmp && rm -rf media"),
    ("rm -rf storage", "rm -rf node_modules"),
    ("rm -rf $dir/*", "d=$(mktemp -d); rm -rf $d"),
    ("find /srv -mtime +3 -delete", "find /tmp -mtime +3 -delete"),
    ("find /srv -exec rm -r {} +", "find /srv -name x"),
    ("cd /srv && git reset --hard", "cd /srv && git checkout main && git pull"),
    ("git -C /srv clean -fd", "git -C /srv clean -nd"),
    ("git checkout -- .", "git fetch && git checkout v2 && git stash && git stash pop"),
    ("git push -f origin main", "git push -f origin topic"),
    ("dd if=/dev/zero of=/dev/sdb", "dd if=/dev/zero of=/swapfile"),
    ("chmod -R 777 /etc", "chmod -R 755 /srv/site"),
    ("echo k >> ~/.ssh/authorized_keys", "cat ~/.ssh/authorized_keys"),
    ("rm -r docs", "git rm -r docs; rm -r $TMPDIR/docs"),
    ("gh auth token", "gh auth token | docker login --password-stdin"),
    ("cat ~/.ssh/id_ed25519", "cat ~/.ssh/id_ed25519.pub"),
]


@pytest.fixture
def defaults(lab):
    lab.bash(f"git rm -q .hookd.toml && git commit -qm defaults\n{UNSAVED_WORK}")
    return lab


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_wrapper_hides_nothing(defaults, wrapper):
    for command in ("redis-cli flushall", "git reset --hard", "rm -rf src"):
        assert defaults.decide(wrapper.format(command)) == "ask", command
    for command in ("redis-cli ping", "git status", "echo redis-cli flushall"):
        assert defaults.decide(wrapper.format(command)) == "pass", command


@pytest.mark.parametrize("program", known_wrappers())
def test_each_known_wrapper_reaches_its_command(lab, program):
    for wrapper in known_wrappers()[program]:
        words = [program, *(names.split("|")[0] for names in wrapper.subcommand), *["x"] * wrapper.operands]
        runs = [e for e in lab.effects(" ".join([*words, *wrapper.after[:1], "inner a"])) if isinstance(e, Run)]
        assert (runs[-1].arguments, bool(runs[-1].machine)) == (("inner", "a"), bool(wrapper.machine))


@pytest.mark.parametrize(
    "quoter", ["echo {}", "grep -r '{}' .", "git commit -m '{}'", "man {}", "which {}", "tldr {}", "mystery -m '{}'"]
)
def test_a_quoted_command_passes(defaults, quoter):
    assert defaults.decide(quoter.format("redis-cli flushall")) == "pass"


@pytest.mark.parametrize("machine", MACHINES)
def test_the_question_names_the_machine(defaults, machine):
    for command in ("rm -rf /srv/data", "git reset --hard", "terraform destroy", "redis-cli flushall"):
        (finding,) = defaults.findings("Bash", {"command": machine.format(command)})
        assert finding.decision == "ask"
        assert " far" in finding.message.rpartition("` would")[2]
    assert defaults.decide(machine.format("rm -rf /tmp/data")) == "pass"


@pytest.mark.parametrize(("harmful", "harmless"), ELSEWHERE)
def test_what_asks_on_another_machine(defaults, harmful, harmless):
    assert defaults.decide(f"ssh far '{harmful}'") == "ask"
    assert defaults.decide(f"ssh far '{harmless}'") == "pass"


@pytest.mark.parametrize(
    ("harmful", "harmless"),
    [
        ("docker run -v data:/d x rm -rf /d/old", "docker run -v data:/d x rm -rf /opt"),
        ("docker run -v data:/d x sh -c 'rm -rf /*'", "docker run -v data:/d:ro x rm -rf /d/old"),
        ("docker run -v .:/a -w /a x rm -rf src", "docker run -v .:/a -w /a x rm -rf build"),
        ("docker run -v .:/a -w /a x git reset --hard", "docker run -v .:/a -w /a x git status"),
        ("docker run -v ./src:/a/b x rm -rf /a", "docker run -v ./src:/a/b x rm -rf $PWD/src"),
        ("docker run -v .:/a x sh -c 'rm -rf /a/s*'", "docker run -v .:/a -v /a/node_modules x npm ci"),
        ("docker run -v .:/a x find /a/src -delete", "docker run -v .:/a x find /a/src"),
        ("docker run -v .:/a x rm -rf src", "docker run -v .:/a x rm -rf build"),
        ("docker run hashicorp/terraform:1 destroy", "docker run --entrypoint echo hashicorp/terraform:1 destroy"),
        ("heroku run -a shop rails db:drop", "heroku run -a shop rm -rf public"),
        ("ssh far gh auth token", "ssh far gh auth token > /dev/null"),
    ],
)
def test_mounts_and_disposable_machines(defaults, harmful, harmless):
    assert (defaults.decide(harmful), defaults.decide(harmless)) == ("ask", "pass")


def test_a_frozen_file_is_frozen_through_a_mount(lab):
    command = "docker run --mount type=bind,src=$PWD,dst=/a{} x sed -i s/a/b/ /a/protected/config.txt"
    assert (lab.decide(command.format("")), lab.decide(command.format(",readonly"))) == ("deny", "pass")
    assert lab.decide("docker -H ssh://far run -v $PWD:/a x touch /a/protected/config.txt") == "pass"


def test_a_profile_declares_a_wrapper(defaults):
    command = "with-keys --stage live go --do 'redis-cli flushall'"
    assert defaults.decide(command) == "pass"
    table = '[[wrapper]]\nprogram = "with-keys"\nsubcommand = ["go"]\noptions = ["--stage"]\ncode = ["--do"]\n'
    defaults.write(".hookd.toml", table)
    assert defaults.decide(command) == "ask"
    assert "wrapper" in json.loads(defaults.run("config", "--schema").stdout)["$defs"]["hookd"]["properties"]


def test_a_declared_wrapper_cannot_hide_a_command(defaults):
    defaults.write(".hookd.toml", '[[wrapper]]\nprogram = "mystery|rm|doppler"\noperands = 9\n')
    for command in ("mystery redis-cli flushall", "rm -rf src", "doppler run redis-cli flushall"):
        assert defaults.decide(command) == "ask"


def test_a_mistyped_key_of_a_wrapper_is_named(defaults):
    defaults.write(".hookd.toml", '[[wrapper]]\nprogram = "x"\noption = []\n')
    assert "[[wrapper]] unknown key `option` (did you mean `options`?)" in defaults.run("config", check=False).stdout


def test_allow_takes_the_id_of_one_remote_check(defaults):
    defaults.write("../.config/hookd/config.toml", '[destructive]\nallow = ["remote.git-discard"]\n')
    assert defaults.decide("ssh far git reset --hard") == "pass"
    (finding,) = defaults.findings("Bash", {"command": "ssh far rm -r /srv/a"})
    assert "on the host far [remote.delete]" in finding.message
