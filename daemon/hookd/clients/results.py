"""The texts in a tool's response, and that response with some of them replaced."""

from collections.abc import Iterator, Mapping

# The client needs these as they are: the data of images and documents, and paths that it opens.
_OPAQUE_KEYS = frozenset({"base64", "blob", "image_data", "filePath", "persistedOutputPath"})


def rewritten(value: object, rewrites: Mapping[str, str]) -> object:
    if isinstance(value, dict):
        return {key: rewritten(inner, rewrites) for key, inner in value.items()}
    if isinstance(value, list):
        return [rewritten(inner, rewrites) for inner in value]
    return rewrites.get(value, value) if isinstance(value, str) else value


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, dict) and value.get("type") not in ("image", "audio") and not value.get("isImage"):
        for key, inner in value.items():
            if key not in _OPAQUE_KEYS:
                yield from strings_in(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from strings_in(inner)
    elif isinstance(value, str) and value:
        yield value
