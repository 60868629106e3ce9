"""Secrets that are made up at run time, so that no scanner flags the repository."""

import base64
import random
import string
import textwrap


def letters(count, seed=0):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=count))


def private_key(size=400, seed=0):
    lines = textwrap.wrap(base64.b64encode(random.Random(seed).randbytes(size)).decode(), 64)
    return "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *lines, "-----END " + "PRIVATE KEY-----", ""])


TOKEN = "ghp" + "_" + letters(36, seed=1)
PASSWORD = "pw-" + letters(12, seed=2)
ENV = f"PORT=8080\nDB_USER=postgres\nDB_PASSWORD={PASSWORD}\n"
