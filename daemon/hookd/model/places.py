"""Where hookd keeps its files."""

import os
from collections.abc import Mapping

from msgspec import Struct

PROFILE_NAME = ".hookd.toml"
PLUGIN_FOLDER = ".hookd/policies"  # beside a profile


class Places(Struct, frozen=True):
    home: str
    config: str
    state: str
    data: str
    claude: str

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Places":
        home = os.path.realpath(environment.get("HOME") or os.path.expanduser("~"))

        def folder(variable: str, default: str) -> str:
            return os.path.realpath(environment.get(variable) or f"{home}/{default}")

        return cls(
            home=home,
            config=folder("XDG_CONFIG_HOME", ".config") + "/hookd",
            state=folder("XDG_STATE_HOME", ".local/state") + "/hookd",
            data=folder("XDG_DATA_HOME", ".local/share") + "/hookd",
            claude=folder("CLAUDE_CONFIG_DIR", ".claude"),
        )

    @property
    def user_settings(self) -> str:
        return f"{self.config}/config.toml"

    @property
    def database(self) -> str:
        return f"{self.state}/state.db"
