"""Commands whose output is a credential."""

from collections.abc import Iterator, Sequence

from hookd.api import Call, Run
from hookd.catalogue.names import program_of
from hookd.catalogue.phrases import Phrases

CLOUD = "cloud credentials"
TOKEN = "an access token"
KEY = "a private key"

PRINTERS = Phrases(
    {
        "aws configure export-credentials": CLOUD,
        "aws configure get *aws_secret_access_key|*aws_session_token": CLOUD,
        "aws sts get-session-token|get-federation-token|assume-role*": CLOUD,
        "aws iam|sso create-access-key|get-role-credentials": CLOUD,
        "aws ecr|eks|codeartifact get-login-password|get-token|get-authorization-token": TOKEN,
        "aws secretsmanager get-secret-value": CLOUD,
        "gcloud auth print-access-token|print-identity-token|print-refresh-token": TOKEN,
        "gcloud secrets versions access !--out-file*": CLOUD,
        "az account get-access-token": TOKEN,
        "az keyvault secret show": CLOUD,
        "az storage account keys list": CLOUD,
        "gh|fly|flyctl auth token": TOKEN,
        "gh auth status -t|--show-token": TOKEN,
        "heroku auth:token": TOKEN,
        "kubectl|oc config view --raw|--flatten": CLOUD,
        "printenv AWS_SECRET_ACCESS_KEY|AWS_SESSION_TOKEN|AZURE_CLIENT_SECRET": CLOUD,
        "gpg|gpg2 --export-secret-* !-o|--output*": KEY,
        "openssl rsa|ec|pkey|pkcs8 -in !-out|-pubout|-pubin|-noout": KEY,
        "security find-generic-password|find-internet-password -w|-g": "a password",
    }
)
# Programs that may print their input.
FILTERS = frozenset({"cat", "head", "tail", "tee", "jq", "yq", "grep", "sed", "awk", "sort", "tr", "base64"})


def printed_credentials(call: Call) -> Iterator[tuple[Run, str]]:
    if PRINTERS.programs.isdisjoint(call.programs):
        return
    for index, run in enumerate(call.runs):
        if (secret := PRINTERS.meaning(run)) and _reaches_model(call.runs, index):
            yield run, secret


def _reaches_model(runs: Sequence[Run], index: int) -> bool:
    printer = program_of(runs[index])
    while not runs[index].shown:
        index += 1
        if index == len(runs) or printer not in runs[index].fed_by or program_of(runs[index]) not in FILTERS:
            return False
    return True
