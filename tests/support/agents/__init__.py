"""Every real client behind one interface, so that one scenario serves them all.

agent = AGENTS["codex"]
agent.trust(lab.path, lab.project)  # after `hookd install`
session = agent.run(lab.path, lab.project, [Shell("ls"), Write("a.txt", "x\\n")])
session.calls[0].result, session.calls[0].heard, session.returncode
"""

from tests.support.agents.claude import Claude
from tests.support.agents.codex import Codex
from tests.support.agents.copilot import Copilot
from tests.support.agents.gemini import Gemini
from tests.support.agents.opencode import OpenCode
from tests.support.agents.steps import Delete, Edit, Move, Patch, Raw, Read, Shell, Write

__all__ = ["AGENTS", "Delete", "Edit", "Move", "Patch", "Raw", "Read", "Shell", "Write"]

AGENTS = {agent.name: agent for agent in (Claude(), Codex(), Gemini(), Copilot(), OpenCode())}
