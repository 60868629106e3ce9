"""Which files hold secrets. The name decides, and for a name that could be anything, the content."""

import re
from collections.abc import Callable
from enum import StrEnum

from hookd.model.file_names import ENV_FILES, KEY_STORES, POSSIBLE_KEYS, SSH_KEYS

MAX_BYTES_SEARCHED = 64 << 10


class Secret(StrEnum):
    SETTINGS = "local secrets"
    KEY = "a private key"
    CREDENTIALS = "credentials"
    COPIES = "kept copies of files"


NOT_SECRET = re.compile(
    r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)(?:$|[._-])(?!credentials)"
    r"|\.(?:pub|md|[cm]?[jt]s|py|go|rs|rb)$"
)
PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-")
TOKEN = re.compile(rb"""(?i)(?:token|password|secret|_auth|"auth|private_key|api_?key)["']? ?[=:] ?["']?[\w+/-]{6}""")


def _named(patterns: tuple[str, ...]) -> str:
    """An expression for a path's last name, from shell patterns."""
    return "/(?:" + "|".join(patterns).replace(".", r"\.").replace("*", "[^/]*") + ")"


# Each row: a regex for the path's end, the kind of secret, and a regex that the content must also match.
KINDS = (
    (_named(ENV_FILES), Secret.SETTINGS, None),
    (rf"{_named(SSH_KEYS)}(?:_sk)?|/\.ssh(?:/id_[^/]*)?|/ssh_host_[a-z0-9]+_key", Secret.KEY, None),
    (rf"{_named(KEY_STORES)}|/config/master\.key|/\.gnupg/(?:secring\.gpg|private-keys-v1\.d.*)", Secret.KEY, None),
    (rf"{_named(POSSIBLE_KEYS)}|\.asc|/\.ssh/.+|[_-](?:rsa|ecdsa|ed25519|key)|/age/keys\.txt", Secret.KEY, PRIVATE_KEY),
    (
        r"/\.aws(?:/credentials|/(?:sso|cli)/cache/.+)?|/\.kube/config|/\.config/gh/hosts\.yml|/\.oci/sessions/.+"
        r"|/gcloud/(?:application_default_credentials\.json|credentials\.db|access_tokens\.db|legacy_credentials/.+)"
        r"|/\.azure/(?:accessTokens|msal_token_cache|service_principal_entries)\.json|/credentials\.tfrc\.json"
        r"|/\.(?:netrc|pgpass|git-credentials|vault-token|s3cfg|credentials\.json)|/\.cargo/credentials(?:\.toml)?"
        r"|/\.(?:codex|composer|config/composer|local/share/opencode)/auth\.json|/\.gemini/oauth_creds\.json"
        r"|/github-copilot/(?:hosts|apps)\.json|/\.gem/credentials|/huggingface/token|/\.kaggle/kaggle\.json"
        r"|/\.config/(?:hub|git/credentials)|/com\.vercel\.cli/auth\.json|/\.terraformrc",
        Secret.CREDENTIALS,
        None,
    ),
    (
        r"/\.(?:npmrc|pypirc|my\.cnf|boto)|/\.docker/config\.json|/kubeconfig|/rclone\.conf"
        r"|/(?:\.fly|glab-cli|doctl)/config\.ya?ml|/\.databrickscfg|/\.yarnrc\.yml|/containers/auth\.json"
        r"|/\.?(?:credentials|secrets)(?:\.(?:json|ya?ml|toml|ini))?|/client_secret[^/]*\.json",
        Secret.CREDENTIALS,
        TOKEN,
    ),
    (r"(?:[aA]ccount|[kK]ey|credentials|adminsdk)[^/]{0,40}\.json", Secret.CREDENTIALS, PRIVATE_KEY),
)
_KINDS = [(re.compile(f"(?:{ending})$"), secret, content) for ending, secret, content in KINDS]
# A quick filter: a path with no match of this cannot match any of KINDS.
_HINT = re.compile(
    r"/\.|env|[kK]ey|id_|rsa|dsa|ed25519|\.p[e1f8p]|\.jks|\.asc|cred|secret|ccount|sdk|kube|rclone|gcloud"
)


def secret_kind(path: str, read_start: Callable[[], bytes]) -> Secret | None:
    """`read_start` is called only if the name leaves it open."""
    if not _HINT.search(path) or NOT_SECRET.search(path.rpartition("/")[2]):
        return None
    for ending, secret, content in _KINDS:
        if ending.search(path) and (content is None or content.search(read_start())):
            return secret
    return None
