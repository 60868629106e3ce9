import json

import pytest

from hookd.clients.jsonc import with_values, without_comments

OURS = {"hooks": [{"command": "a // b"}]}


def values_of(text):
    return json.loads(without_comments(text).removeprefix("\ufeff"))


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        "{\n}\n",
        '{"a":1.50,"b":"\\u00e9"}',
        '// top\n{ // first\n\t"url": "http://x/*y*/", /* " } */\n\t"b": [1, 2] // last\n}\n// end',
        '\ufeff{\r\n    // note\r\n    "a": true\r\n}\r\n',
        '{\n  "hooks": {\n    // none yet\n  }\n}\n',
        '{\n  "hooks": {\n    "Start": [\n      // mine\n      {"hooks": []} // also\n    ]\n  }\n}\n',
        '{"hooks": {"Start": []}}',
        '{ "hooks" : {"Start": [ 1 , 1 /* one */ ] } // last  \r\n}',
        '{"hooks": {"Lost": []}, "hooks": {"Start": [1]}}',
    ],
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_what_was_added_can_be_removed_without_a_trace(text, place):
    values = values_of(text)
    hooks = values.get("hooks", {})
    others = hooks.get("Start", [])
    wanted = values | {"hooks": hooks | {"Start": [*others[:place], OURS, *others[place:]], "End": [OURS]}}
    added = with_values(text, wanted)
    assert values_of(added) == wanted
    assert ("\n" in added.replace("\r\n", "")) == ("\r" not in text)
    assert with_values(added, values) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"a": 1, // one\n "gone": {}}', '{"a": 1 // one\n }'),
        ('{"a": 1, "gone": [] /* x */, "b": 2}', '{"a": 1, /* x */ "b": 2}'),
        ('{"gone": 1, "a": 1, "gone": 2}', '{ "a": 1}'),
    ],
)
def test_a_member_is_removed_from_any_place(text, expected):
    assert with_values(text, values_of(expected)) == expected
