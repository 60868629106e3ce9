"""The daemon's own log: JSON lines in the state folder. It never holds an event's text or the environment."""

import logging
import os
import sys
import traceback
from functools import partial
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler

import structlog

from hookd.analysis.redaction.text import redact
from hookd.host.saving import make_private_folder
from hookd.model.places import Places

MAX_BYTES = 2 << 20


class _PrivateLog(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        return open(self.baseFilename, "a", encoding="utf-8", opener=partial(os.open, mode=0o600))


def configure(places: Places) -> None:
    make_private_folder(places.state)
    handler = _PrivateLog(f"{places.state}/daemon.log", maxBytes=MAX_BYTES, backupCount=1)
    logging.raiseExceptions = False
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.add_log_level,
                structlog.processors.TimeStamper(fmt="iso"),
                _without_secrets,
                structlog.processors.JSONRenderer(),
            ]
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.INFO, force=True)
    structlog.configure(
        processors=[structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )


def describe(error: BaseException) -> str:
    """An exception's type and place. Its text is left out, since that may quote a command."""
    frames = (f"{frame.name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[-4:])
    return f"{type(error).__name__} in {' > '.join(frames)}"


def _without_secrets(_logger: object, _level: str, entry: structlog.typing.EventDict) -> structlog.typing.EventDict:
    failure = entry.pop("exc_info", None)
    failure = sys.exc_info() if failure is True else failure  # which is all that `log.exception` passes
    if isinstance(failure, tuple) and failure[1]:
        entry["failure"] = describe(failure[1])
    return {key: redact(value) if isinstance(value, str) else value for key, value in entry.items()}
