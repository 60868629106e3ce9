"""Library calls that change no file, whatever they are given."""

import re
from functools import lru_cache

_MODULES = """
    abc argparse array ast asyncio base64 binascii bisect calendar collections colorsys concurrent configparser
    contextlib copy csv dataclasses datetime decimal difflib enum filecmp fnmatch fractions functools getopt hashlib
    heapq hmac html inspect ipaddress itertools json keyword locale math mimetypes operator pickle platform pprint
    random re secrets shlex signal stat statistics string struct sys textwrap time token tokenize toml tomli tomllib
    traceback types typing unicodedata uuid warnings yaml zlib
    Array BigInt Boolean Buffer Date Intl JSON Map Math Number Object Promise Reflect RegExp String Symbol
    TextDecoder TextEncoder URLSearchParams Uint8Array assert chalk console crypto js-yaml path performance process
    querystring readline stream url util
"""
_FUNCTIONS = """
    ? abs all ascii bin bool bytearray bytes callable chr dir divmod exit float format hasattr hash help hex id input
    int isinstance issubclass object oct ord pow print property quit range repr round slice sum super type vars btoa
    clearInterval clearTimeout decodeURIComponent encodeURIComponent isNaN parseFloat parseInt queueMicrotask
    structuredClone io.BytesIO io.StringIO io.TextIOWrapper os.access os.close os.cpu_count os.fdopen os.fstat os.fsync
    os.getpid os.getuid os.lstat os.read os.readlink os.stat os.umask os.urandom os.write os.platform os.arch os.cpus
    shutil.which shutil.disk_usage shutil.copyfileobj shutil.ignore_patterns fs.access fs.close fs.exists fs.fstat
    fs.fsync fs.read fs.readlink fs.watch fs.write Deno.exit Deno.stat logging.debug logging.info logging.warning
    logging.error logging.getLogger tarfile.TarInfo
"""
_METHODS = """
    add_argument catch charAt close count debug digest discard end error fill finally findall findIndex finditer flush
    fromisoformat group groups hexdigest index indexOf info is_relative_to isoformat lastIndexOf ljust localeCompare log
    matchAll most_common on once padEnd padStart pipe raw_decode reduce rfind rjust samefile seek setEncoding strftime
    sub subn toFixed warn warning writelines writerow writerows zfill
"""
_HARMLESS_MODULES = frozenset(_MODULES.split())
_HARMLESS = frozenset([*_FUNCTIONS.split(), *(f".{method}" for method in _METHODS.split())])
_HARMLESS_NAME = re.compile(r"os\.path\..*|urllib\.parse\..*|importlib\.metadata\..*|\w*(Error|Exception|Exit)")
_READER = re.compile(r"(?:safe_|im)?(?:read|load|parse)(?:_\w+|[A-Z]\w*|txt|s)?|getline")


@lru_cache(maxsize=1024)
def is_harmless(name: str) -> bool:
    return name in _HARMLESS or name.partition(".")[0] in _HARMLESS_MODULES or bool(_HARMLESS_NAME.fullmatch(name))


def only_reads(name: str) -> bool:
    """Going by its name, as for `pandas.read_csv`."""
    return name.endswith("Image.open") or bool(_READER.fullmatch(name.rpartition(".")[2]))
