import gc
import os

import click


@click.command()
def serve() -> None:
    """Run the daemon in the foreground, until SIGTERM or Ctrl-C.

    \b
    Example:
      hookd stop && hookd serve
    """
    gc.disable()  # Until the daemon is ready: imports make little garbage, and a call is waiting.
    # aiohttp would spend a tenth of the start-up time on loading certificates.
    os.environ |= {"SSL_CERT_FILE": os.devnull, "SSL_CERT_DIR": os.devnull}  # `run` replaces the environment
    from hookd.server.lifecycle import run

    run()
