"""The benchmark's stored formats: checked on reading, and refused if newer."""

import os
from typing import Any, ClassVar, Self

import pydantic

from crywolf_core.inputs.checks import shown, whole_number
from crywolf_core.inputs.files import read_document, typed, write_atomically


class Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        lowered = {str(key).strip().lower(): value for key, value in given.items()}
        if len(lowered) < len(given):
            raise ValueError("a key is given twice, in different letter case")
        return lowered


class Document(Model):
    """A whole file. A subclass gives `format` and `version` their defaults."""

    KIND: ClassVar[str]
    format: str
    version: int

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        document = read_document(path)
        try:
            cls._check_format(document)
            return cls.model_validate(document)
        except pydantic.ValidationError as error:
            # A misspelt key is also a missing one, and the misspelling is the better clue.
            fault = min(error.errors(), key=lambda each: each["type"] == "missing")
            place = ".".join(str(part)[:80] for part in fault["loc"]) or f"the {cls.KIND}"
            reason = fault["msg"].removeprefix("Value error, ")
            raise ValueError(f"{path}: {place}: {reason}") from None
        except (ValueError, TypeError) as error:
            raise ValueError(f"{path}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.model_dump_json(indent=1) + "\n")

    @classmethod
    def _check_format(cls, document: object) -> None:
        name, newest = (cls.model_fields[key].default for key in ("format", "version"))
        given = document if isinstance(document, dict) else {}
        head = {str(key).strip().lower(): value for key, value in given.items()}
        if str(head.get("format")).strip().lower() != name:
            raise ValueError(f"this is no {cls.KIND}: its format must be {name!r}")
        if (version := whole_number("version", typed(head.get("version")), 1)) > newest:
            raise ValueError(
                f"{cls.KIND} format {shown(version)} is newer than {newest}; upgrade crywolf"
            )
