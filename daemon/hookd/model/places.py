"""Where hookd keeps its files."""

import os
from collections.abc import Mapping

from msgspec import Struct

PROFILE_NAME = ".hookd.toml"
LOCAL_PROFILE_NAME = ".hookd.local.toml"  # one person's, and not committed
PROFILE_NAMES = (PROFILE_NAME, LOCAL_PROFILE_NAME)
PLUGIN_FOLDER = ".hookd/policies"  # beside a profile

_FOLDER_VARIABLE_ENDINGS = ("_CONFIG_DIR", "_HOME")  # of the variables that move a program's own folder


class Places(Struct, frozen=True):
    home: str
    config: str
    state: str
    data: str
    folder_variables: tuple[tuple[str, str], ...] = ()  # each client picks its own from these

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
            folder_variables=tuple(
                (name, os.path.realpath(value))
                for name, value in sorted(environment.items())
                if value and name.endswith(_FOLDER_VARIABLE_ENDINGS)
            ),
        )

    @property
    def user_settings(self) -> str:
        return f"{self.config}/config.toml"

    @property
    def database(self) -> str:
        return f"{self.state}/state.db"
