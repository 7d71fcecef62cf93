"""A suite: the tables, opponents and numbers of deals that a benchmark plays."""

import hashlib
import os
from pathlib import Path
from typing import Annotated, Self

import pydantic

from crywolf_core import Game, make_game
from crywolf_core.inputs.checks import folded, suggestion
from crywolf_core.inputs.documents import AnyCase, Document, GameOptions, Model

STANDARD = "standard-v1"
SHIPPED = Path(__file__).with_name("suites")

Name = Annotated[str, pydantic.Field(min_length=1, max_length=200)]
DealCount = Annotated[int, pydantic.Field(ge=1, le=10**6)]


class Study(Model):
    """The games in which deduction and bluffing are measured."""

    against: Name
    deals: DealCount


class Table(Model):
    """A game with its options. It has a match of `deals` deals against each opponent."""

    name: Name
    game: Annotated[Name, AnyCase]
    options: GameOptions = pydantic.Field(default_factory=dict)
    opponents: Annotated[list[Name], pydantic.Field(min_length=1)]
    deals: DealCount
    also_one_seat: bool = False  # besides each side, in a game that has sides
    study: Study | None = None

    @pydantic.model_validator(mode="after")
    def _can_be_played(self) -> Self:
        _check_distinct("opponent", self.opponents)
        try:
            self.make_game()
        except TypeError as error:
            raise ValueError(str(error)) from None
        return self

    def make_game(self) -> Game:
        return make_game(self.game, **self.options)


class Suite(Document):
    KIND = "suite"
    format: str = "crywolf-suite"
    version: int = 1
    name: Name
    tables: Annotated[list[Table], pydantic.Field(min_length=1)]

    @pydantic.model_validator(mode="after")
    def _tables_differ(self) -> Self:
        _check_distinct("table", [table.name for table in self.tables])
        return self

    @classmethod
    def find(cls, name: str | os.PathLike[str]) -> Self:
        """A shipped suite by its name, or a file."""
        shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}
        path = shipped.get(folded(os.fspath(name)), Path(name))
        if not path.is_file():
            hint = suggestion(os.fspath(name), shipped)
            raise ValueError(f"{os.fspath(name)!r} is no suite or file; {hint}")
        return cls.load(path)

    def digest(self) -> str:
        """Tells an edited copy from the suite whose name it bears."""
        content = self.model_dump_json(exclude_defaults=True)
        return hashlib.sha256(content.encode()).hexdigest()[:12]


def _check_distinct(what: str, names: list[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(f"the {what} {name!r} is given twice")
        seen.add(name)
