import gc
import os
import sys

import click


@click.command()
def serve() -> None:
    """Run the daemon in the foreground, until SIGTERM or Ctrl-C.

    \b
    Example:
      hookd stop && hookd serve
    """
    gc.disable()  # Until the daemon is ready: imports make little garbage, and a call is waiting.
    # Skip a fifth of the start-up time: structlog would import rich, and aiohttp would load certificates.
    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]
    os.environ |= {"SSL_CERT_FILE": os.devnull, "SSL_CERT_DIR": os.devnull}  # `run` replaces the environment
    from hookd.server.lifecycle import run

    run()
