import pytest

from hookd.model.effects import HOLE, Run

PREFIXES = [
    "docker exec -i -u postgres db",
    "docker run --rm -i -e A=1 --name x postgres",
    "docker run -i --ip 10.0.0.2 --stop-timeout 5 --sysctl a=1 postgres",
    "docker compose -f x.yml exec -T db",
    "docker-compose run db",
    "kubectl -n prod exec -i db -c main --",
    "ssh -p 22 db",
]


@pytest.mark.parametrize("prefix", PREFIXES)
def test_the_inner_command_is_a_run_with_the_same_input(lab, prefix):
    inner = [effect for effect in lab.effects(f"{prefix} psql -q <<< 'DROP TABLE x'") if isinstance(effect, Run)][-1]
    assert (inner.arguments, inner.folder, inner.input) == (("psql", "-q"), HOLE, "DROP TABLE x\n")


@pytest.mark.parametrize("prefix", PREFIXES)
def test_the_inner_command_changes_no_local_file(lab, prefix):
    assert lab.changes(f"{prefix} rm -rf {lab.project}/protected") == []


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("docker run -v ./protected:/data x", "ask"),
        ("docker run -v ./protected:/data:ro x", "pass"),
        ("docker run -v protected:/data x", "pass"),
        ("docker run --mount type=bind,src=$PWD/protected,dst=/data x", "ask"),
        ("docker run --mount type=bind,src=$PWD/protected,dst=/data,readonly x", "pass"),
        ("docker cp x:/etc/config.txt protected", "deny"),
        ("docker cp protected/config.txt x:/etc", "pass"),
        ("docker build -f protected/config.txt protected", "pass"),
        ("kubectl apply -f protected/gen/api.json", "pass"),
        ("docker run --cidfile protected/id x", "deny"),
        ("ssh -o 'ProxyCommand rm protected/config.txt' db", "deny"),
        ("ssh -o 'ProxyCommand ssh -W %h:%p gate' db", "pass"),
    ],
)
def test_decisions(lab, command, decision):
    assert lab.decide(command) == decision


@pytest.mark.parametrize("command", ["docker ps -a", "docker compose logs db", "kubectl get pods"])
def test_queries_are_understood(lab, command):
    assert lab.is_understood(command)
