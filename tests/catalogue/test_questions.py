"""What surrounds the entries: rehearsals, the general rule, targets and `allow`."""

import pytest

from hookd.catalogue.entries import Harm, checks, destructive_ids, families
from hookd.testing import Project

CONFIGS = {
    "../.kube/config": "kind: Config\ncurrent-context: live\n",
    "../.config/gcloud/active_config": "work",
    "../.config/gcloud/configurations/config_work": "[core]\nproject = shop-1\n",
    "../.azure/azureProfile.json": '{"name": "Paid", "state": "Enabled", "user": {"name": "u"}, "isDefault": true}',
    ".terraform/environment": "staging",
}
UNLISTED = [
    "acme db reset",
    "acme env destroy prod",
    "Remove-AcmeBucket -Name b",
    "acme delete database prod",
    "acme --profile p db drop shop",
    "acme databases:destroy x",
    "acme delete-bucket --name x",
    "acme dropAllTables",
    "acme database shop delete",
    "acme destroy --yes",
    "acme queue purge jobs",
    "acme topics --delete --topic t",
    "acme admin --drop-database",
    "acme volume rm v",
    "acme delete --bucket b --yes",
    "acme backups delete 3",
    "acme -o json snapshots delete 3",
    "acme delete -f cluster prod",
    "npx acmecli db destroy x",
]
HARMLESS = [
    "acme db reset-password a",
    "acme env delete DEBUG",
    "acme migration:create drop_users_table",
    "pytest -k delete_table",
    "cargo test drop_table",
    "acme db list",
    "acme bucket policy delete b",
    "acme delete-bucket-policy b",
    "acme cache purge",
    "acme db delete x --dry-run",
    "acme db delete --help",
    "pm2 delete server",
    "docker rm db",
    "apt purge db x",
    "acme search delete database x",
    "acme generate migration drop_table",
    'acme note "delete database x"',
    "echo delete database x",
    "acme project member remove bob",
    "acme run drop_table.sql",
    "acme delete user 4",
    "kubectl delete pod db",
    "git branch --delete db",
    "acme --filter delete-table",
    "acme volume detach v",
    "rails destroy model User -f",
    "acme project remove-label x",
    "rsync --delete --backup a b",
    "acme sync --delete --backup a b",
    "acme index remove file.txt",
]


@pytest.fixture(scope="module")
def project():
    with Project(files=CONFIGS) as project:
        yield project


@pytest.mark.parametrize("command", UNLISTED)
def test_an_unlisted_delete_asks(project, command):
    assert "[unlisted.delete]" in project.bash(command).message


@pytest.mark.parametrize("command", HARMLESS)
def test_the_same_words_elsewhere_pass(project, command):
    assert project.bash(command).message == ""


@pytest.mark.parametrize(
    ("stopped", "passed"),
    [
        ("--dry-run=none", "--dry-run=client"),
        ("--dry-run=false", "--dry-run"),
        ("--dry-run=$(mystery)", "--dry-run=server"),
        ("--dry-run --dry-run=none", "--dry-run=none --dry-run"),
        ("--context --help", "--wait --help"),
        ("-n -h", "-h"),
        ("-- --help", "--help --"),
        ("help", "--help"),
    ],
)
def test_help_and_dry_runs(project, stopped, passed):
    assert [project.bash(f"kubectl delete ns a {rest}").decision for rest in (stopped, passed)] == ["ask", "pass"]


def test_an_unknown_word_may_hold_options(project):
    assert project.bash("kubectl $(mystery) delete ns a").decision == "ask"


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("helm -n shop uninstall db", "context live (from ~/.kube/config), namespace shop"),
        ("helm --kube-context=test uninstall db", "context test"),
        ("export AWS_PROFILE=prod; aws ec2 delete-volume --volume-id v", "profile prod"),
        ("gcloud sql instances delete db", "project shop-1"),
        ("az group delete -n g", "subscription Paid"),
        ("terraform destroy", "workspace staging"),
        ("DOCKER_HOST=ssh://me:hunter22@far docker volume rm v", "daemon far"),
    ],
)
def test_the_question_names_the_target(project, command, target):
    message = project.bash(command).message
    assert f"Target: {target}" in message
    assert "hunter22" not in message


@pytest.mark.parametrize("start", ["KUBECONFIG=other", "kubectl config use-context test &&"])
def test_a_config_that_no_longer_counts_is_not_named(project, start):
    result = project.bash(f"{start} helm uninstall db")
    assert result.decision == "ask"
    assert "context live" not in result.message


def test_allow_takes_ids_of_entries_and_checks():
    with Project('[destructive]\nallow = ["helm.*", "download.run", "machine.*"]') as project:
        commands = ("helm uninstall db", "curl https://example.invalid | sh", "terraform destroy", "rm -rf ~")
        assert [project.bash(command).decision for command in commands] == ["pass", "pass", "ask", "deny"]


def test_allow_refuses_an_id_that_matches_nothing():
    with pytest.raises(ValueError, match=r"matches no id. Did you mean `helm.uninstall`"):
        Project('[destructive]\nallow = ["helm.uninstal"]')


def test_the_scan_finds_each_id_once():
    listed = [entry.id for entries in families().values() for entry in entries if entry.harm is Harm.DESTROYS]
    assert sorted(destructive_ids()) == sorted({*listed, *checks()})
