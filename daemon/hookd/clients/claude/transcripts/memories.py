"""Claude Code's memories: Markdown files, of which those of type `feedback` hold the user's corrections."""

import re

from hookd.clients.histories import Feedback

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
_IS_FEEDBACK = re.compile(r"""^[ \t]*type:[ \t]*["']?feedback["']?[ \t]*$""", re.MULTILINE)  # also under `metadata:`
_DESCRIPTION = re.compile(r"^description:[ \t]*(?:[>|][+-]?)?(.*(?:\n[ \t]+.*)*)", re.MULTILINE)


def feedback_in(memory: str) -> Feedback | None:
    front = _FRONT_MATTER.match(memory)
    if not front or not _IS_FEEDBACK.search(front[1]):
        return None
    described = _DESCRIPTION.search(front[1])
    return Feedback(described[1] if described else "", memory[front.end() :])
