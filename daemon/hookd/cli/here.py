"""The settings that govern the current folder."""

import math
import os

from hookd import clients
from hookd.config.layers import Layer, Layers
from hookd.config.notices import describe_fault, settings_notices
from hookd.config.registry import Policy, policies
from hookd.config.rules import Plan, plan_for
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.model.caching import cached_property
from hookd.model.errors import HookdError
from hookd.model.places import Places


class Here:
    def __init__(self) -> None:
        self.places = Places.from_environment()
        self.host = Host(clients.client(), self.places, os.environ, os.getcwd(), Budget(math.inf))
        self.settings = Layers(self.places)
        self.layers = self.settings.above([self.host.cwd], self.host)

    @property
    def project(self) -> str:
        return self.host.project_of(self.host.cwd)

    @property
    def profiles(self) -> list[Layer]:
        """The profiles as they are on disk, outermost first."""
        return [layer for layer in self.layers if layer.root and not layer.is_held]

    @property
    def shared_profiles(self) -> list[Layer]:
        return [layer for layer in self.profiles if not layer.is_local]

    @cached_property
    def plan(self) -> Plan:
        return plan_for(self.layers, self.settings.trust(self.host).profiles)

    @property
    def policies(self) -> dict[str, Policy]:
        """All policies by name, including those of the project's plug-ins."""
        plugins = (plugin for layer in self.layers for plugin in layer.plugins)
        return policies() | {name: policy for plugin in plugins for name, policy in plugin.policies.items()}

    @property
    def notices(self) -> list[str]:
        return [notice.message for notice in settings_notices(self.layers, self.plan, self.host)]

    @property
    def has_faults(self) -> bool:
        return any(layer.faults or any(plugin.fault for plugin in layer.plugins) for layer in self.layers)

    def require_sound(self, layer: Layer) -> None:
        if layer.faults:
            raise HookdError(describe_fault(layer, layer.faults[0], self.host))

    def remember_good_versions(self) -> None:
        for version in self.settings.unremembered(self.layers):
            self.settings.remember(version)
