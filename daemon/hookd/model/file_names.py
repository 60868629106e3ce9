"""Names that say what a folder or a file is. Where two lists differ, the comment says why."""

VERSION_CONTROL_FOLDERS = frozenset({".git", ".hg", ".jj"})
TOOL_CACHES = frozenset({"node_modules", ".venv", "__pycache__", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache"})
# Only tools fill these, so every search for a project's own files stays out of them.
TOOL_FOLDERS = VERSION_CONTROL_FOLDERS | TOOL_CACHES
# Other people's code. `vendor` is often committed, so rules still reach into it.
THIRD_PARTY_FOLDERS = TOOL_FOLDERS | {"vendor", "site-packages"}
# Nobody would split a long file in one of these. That is no sign that it can be made again.
NOT_HANDWRITTEN_FOLDERS = frozenset(
    {"node_modules", "vendor", "dist", "testdata", "generated", "__generated", "generated__", "__generated__"}
)

# Shell patterns for files that are both secret and hard to replace.
ENV_FILES = (".env", ".env[._-]*", "*.env", ".dev.vars")
SSH_KEYS = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
KEY_STORES = ("*.p12", "*.pfx", "*.jks", "*.keystore")
POSSIBLE_KEYS = ("*.pem", "*.key", "*.p8", "*.ppk")  # only the content tells a private key from a certificate
