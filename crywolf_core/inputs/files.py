"""Reading the files that people write, and writing ours so that a crash loses nothing."""

import codecs
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

MAX_FILE_BYTES = 16 * 2**20
MAX_YAML_BYTES = 2**20
MAX_NESTING = 32
MAX_VALUES = 2_000_000

_INTEGER = re.compile(r"[+-]?\d{1,30}(_\d{1,30})*")
_FLOAT = re.compile(r"[+-]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_GAP = re.compile(r"(?m)(?:^|(?<=[:,{\[-]))[ \xa0]+|(?<![ \xa0])[ \xa0]+(?=[#}\]]|\r?$)")
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


def read_document(path: str | os.PathLike[str]) -> Any:
    """A JSON or YAML file's data. Text that spells a number stays text; see `typed`."""
    text = read_text(Path(path))
    try:
        if Path(path).suffix.lower() == ".json":
            document = json.loads(text, object_pairs_hook=_without_repeats)
        else:
            document = parse_yaml(text)
        _check_size(document)
    except RecursionError:
        raise ValueError(f"{path} is nested more than {MAX_NESTING} deep") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return document


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(
            f"{path} is not UTF-8 text (see byte {error.start}); save it as UTF-8"
        ) from None


def parse_yaml(text: str) -> Any:
    if len(text) > MAX_YAML_BYTES:
        raise ValueError(f"YAML may be at most {MAX_YAML_BYTES // 2**20} MiB")
    # Text pasted from a web page has no-break spaces, which YAML would take for part of a word.
    text = _GAP.sub(lambda gap: gap[0].replace("\xa0", " "), text)
    # YAML allows tabs anywhere but in indentation; PyYAML allows them nowhere.
    spaced = re.sub(r"(?<=[^\s])[ \t]+", lambda gap: gap[0].replace("\t", " "), text)
    try:
        return yaml.load(re.sub(r"(?m)^[ \t]+(?=#|\r?$)", "", spaced), _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        hint = "; indent with spaces, not tabs" if "'\\t'" in problem else ""
        raise ValueError(f"{f'line {mark.line + 1}: ' if mark else ''}{problem}{hint}") from None


def typed(value: Any) -> Any:
    """Turn text that spells a number or a boolean into one, throughout lists and mappings."""
    if isinstance(value, dict):
        return {key: typed(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [typed(entry) for entry in value]
    if isinstance(value, str):
        word = value.strip()
        if _INTEGER.fullmatch(word):
            return int(word)
        if not _FLOAT.fullmatch(word):
            return _BOOLEANS.get(word.lower(), value)
        value = float(word)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """The file is afterwards either whole or as it was."""
    path = Path(path)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def unused_path(folder: Path, stem: str, suffixes: Sequence[str] = ("",)) -> Path:
    """`folder/stem`, or the first of `stem-2` and so on, that is free with all of `suffixes`."""
    name, number = stem, 1
    while any((folder / f"{name}{suffix}").exists() for suffix in suffixes):
        number += 1
        name = f"{stem}-{number}"
    return folder / name


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key!r} is given twice; keep one")
        mapping[key] = value
    return mapping


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, and reads 010 as ten and 1:30 as text, as people mean them."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        _without_repeats([(key, None) for key in keys])
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:int", lambda _loader, node: typed(node.value))


def _check_size(document: Any) -> None:
    """YAML's aliases let a small file stand for a huge value."""
    level, seen = [document], 0
    for _ in range(MAX_NESTING):
        containers = [value for value in level if isinstance(value, dict | list)]
        seen += sum(map(len, containers))
        if seen > MAX_VALUES:
            raise ValueError(f"it holds more than {MAX_VALUES:,} values")
        level = [
            v for each in containers for v in (each.values() if isinstance(each, dict) else each)
        ]
    if level:
        raise RecursionError
