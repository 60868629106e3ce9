"""Which of a program's arguments may be stored."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from hookd.analysis.redaction.programs import UNKNOWN, Program, program_named, table
from hookd.analysis.redaction.values import Masker, is_path, is_secret_name, is_sql

MAX_CLUSTER_LENGTH = 5  # as in `-fsSLo`

_NAME_ENDINGS = ("-name", "-id", "-identifier", "-file", "-dir", "-path")

Mask = Callable[[str], str]

_OPTION = re.compile(r"(--?)([A-Za-z0-9][\w.:-]*+)(=?)(.*)", re.DOTALL)
_ASSIGNMENT = re.compile(r"\w++=.*", re.DOTALL)
_SUBCOMMAND = re.compile(r"[A-Za-z][a-z_:.-]*+|[A-Z_]++")
_SETTING = re.compile(r"[A-Z][A-Z\d_]*+|[a-z]++(?:[._:-][a-z]++)++")
_REVISION = re.compile(r"[\da-f]{7,40}(?:[~^:.][\w~^./-]*+)?")
_SETTINGS_FILE = re.compile(
    r"(?:^|/)\.(?:env|\w+rc\b|pgpass|my\.cnf)|\.(?:env|ini|cnf|conf|properties)$|(?:database|secrets|credentials)\.\w+$"
)


def holds_secrets(path: str) -> bool:
    return bool(_SETTINGS_FILE.search(path)) or is_secret_name(path)


def mask_arguments(words: Sequence[str], masker: Masker, shell: Mask, output: Mask | None = None) -> list[str]:
    """One word for each of `words`. `shell` masks a nested command, and `output` the text that `echo` prints."""
    masked: list[str] = []
    while len(masked) < len(words):
        word = words[len(masked)]
        if len(word.split()) > 1 and not _ASSIGNMENT.fullmatch(word):
            masked.append(shell(word))
            masked += map(masker.uncertain, words[len(masked) :])
        elif _ASSIGNMENT.fullmatch(word):
            masked.append(masker.word(word))
        else:
            masked.append(masker.word(word))
            _Arguments(word, masker, shell, output).read(words, masked)
    return masked


class _Arguments:
    """Reads one program's arguments, up to the command that it runs."""

    def __init__(self, name: str, masker: Masker, shell: Mask, output: Mask | None) -> None:
        self._program: Program = program_named(name)
        self._masker = masker
        self._shell = shell
        self._output = output
        self._is_text = self._program.operands == "text"
        basename = name.rpartition("/")[2]
        hints = self._program is UNKNOWN and (is_secret_name(basename) or "login" in basename)
        self._takes_secrets = hints or self._program.operands == "secret"
        self._only_reads = False
        self._operands = 0
        self._has_options = False
        self._before_command = None if self._program.after else self._program.runs
        self._next_value: Mask | None = None

    def read(self, words: Sequence[str], masked: list[str]) -> None:
        if self._program.edits and any(is_path(word) and _SETTINGS_FILE.search(word) for word in words[len(masked) :]):
            self._is_text, self._takes_secrets = False, True
        for index in range(len(masked), len(words)):
            word, value = words[index], self._next_value
            self._next_value = None
            option = _OPTION.fullmatch(word)
            if value and (not option or value == self._masker.secret) and not word.startswith("--"):
                if value == self._masker.uncertain and self._before_command == 0 and program_named(word) is not UNKNOWN:
                    return
                masked.append(value(word))
            elif self._precedes_command(word, "" if index + 1 == len(words) else words[index + 1]):
                masked.append(word)
                return
            elif option:
                masked.append(self._option(*option.groups()))
            elif self._before_command == 0 and not (word[:1].isdigit() or word == "--"):
                return
            else:
                masked.append(self._operand(word, is_last=index == len(words) - 1))

    def _precedes_command(self, word: str, following: str) -> bool:
        if word == "--" and not (self._is_text or self._takes_secrets) and program_named(following) is not UNKNOWN:
            return True
        return word.startswith("-") and word in self._program.after

    def _option(self, dashes: str, name: str, equals: str, rest: str) -> str:
        self._has_options = True
        self._takes_secrets |= dashes + name in self._program.storing
        if dashes == "-" and self._has_attached_value(name, equals, rest):
            value = name[1:] + equals + rest
            return f"-{name[0]}{(self._mask_for(name[0]) or self._masker.uncertain)(value)}"
        is_definition = dashes == "-" and name.startswith("D")  # as in `-Dkey=value`
        mask = partial(self._masker.named, name[1:]) if is_definition and equals else self._mask_for(name)
        if equals or rest:
            return dashes + self._masker.text(name) + equals + (mask or self._masker.uncertain)(rest)
        self._next_value = mask
        return dashes + self._masker.text(name)

    def _has_attached_value(self, name: str, equals: str, rest: str) -> bool:
        """Whether a short option has its value attached, as in `-psecret`, and unlike `-rf` or `-storepass`."""
        known = table()
        if name[0] in self._program.secret:
            return len(name) > 1 or bool(rest)
        if self._is_text or equals or name in known.flags or name in known.name_options or name in known.words:
            return False
        is_long_name = name.isalpha() and is_secret_name(name)
        return bool(rest) or (len(name) > MAX_CLUSTER_LENGTH and not is_long_name)

    def _mask_for(self, option: str) -> Mask | None:
        """How to mask the option's value. None if it takes none, or if the value can be treated as an operand."""
        program, masker, known = self._program, self._masker, table()
        if option in program.secret:
            return masker.secret
        if option in program.shell:
            return self._shell
        if option in program.text:
            return masker.text
        if option in program.code:
            return masker.code
        if option in program.flags or option in known.flags or option.startswith("no-"):
            return None
        if is_secret_name(option):
            return masker.secret
        if self._is_text:
            return self._text
        if program.operands == "secret":
            return None
        if option in program.name or option in known.name_options or option.endswith(_NAME_ENDINGS):
            return masker.name
        return masker.text if option in known.text_options else masker.uncertain

    def _text(self, word: str) -> str:
        if self._program.prints and self._output and not self._takes_secrets:
            return self._output(word)
        if self._program.revisions and not self._takes_secrets and _REVISION.fullmatch(word):
            return word
        return self._masker.uncertain(word) if self._takes_secrets else self._masker.word(word)

    def _operand(self, word: str, *, is_last: bool) -> str:
        masked = self._masked_operand(word, is_last=is_last)
        self._operands += 1
        if self._before_command and word != "--":
            self._before_command -= 1
        elif word in self._program.after and self._before_command is None:
            self._before_command = self._program.runs
        self._note_hint(word)
        return masked

    def _masked_operand(self, word: str, *, is_last: bool) -> str:
        masker, kind = self._masker, self._program.operands
        if kind == "secret" and not word.startswith(("@", "/")):
            return masker.secret(word)
        if self._takes_secrets:
            names_a_setting = not is_last and _SETTING.fullmatch(word)
            return masker.text(word) if names_a_setting else masker.uncertain(word)
        if self._is_text:
            return self._text(word)
        if is_sql(word) or " " in word:
            return masker.uncertain(word)
        is_subcommand = not (self._operands or self._has_options) and _SUBCOMMAND.fullmatch(word)
        return masker.word(word) if kind == "names" or is_subcommand or self._before_command else masker.uncertain(word)

    def _note_hint(self, word: str) -> None:
        if self._is_text:
            self._takes_secrets |= word in self._program.storing and self._operands <= 2
            return
        verb = word.lower().rpartition(":")[2]
        self._only_reads |= verb in table().reading_words and not self._takes_secrets
        hints = verb in table().storing_words or "login" in verb or is_secret_name(word)
        if hints and not self._only_reads and not (is_path(word) and "." in word):
            self._takes_secrets = True
