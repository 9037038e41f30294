"""How a metric, method or blocker describes itself. Forms, options and reference docs derive from this."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from linkwright.errors import InputError
from linkwright.spec import Choice, Value

Settings = dict[str, Any]  # A declaration's parameters by name, checked and with their defaults.

_WHOLE_NUMBER = TypeAdapter(int)


@dataclass(frozen=True)
class Parameter:
    name: str
    type: type[bool] | type[int] | type[float] | type[str]
    default: Value  # None: optional, and `help` says what leaving it out means.
    help: str
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()
    at_least: str = ""  # Another parameter, which this one may not lie below.
    keyword: str = ""  # A word that may be given in place of a number.
    check: Callable[[str], object] | None = None  # Raises an `InputError` for text that is badly written.

    def read(self, value: Value) -> Value:
        """Return the value in this parameter's type, from JSON or from text that the user typed."""
        if value is None or value == "":
            return self.default
        if self.keyword and str(value).lower() == self.keyword:
            return self.keyword
        if self.type is str and not self.choices:
            if self.check:
                self.check(str(value))
            return str(value)
        try:
            return self._validator.validate_python(value)
        except ValidationError as error:
            fault = error.errors()[0]["type"]
        if fault == "greater_than_equal":
            raise InputError(f"{self.name} must be at least {self.minimum:g}, not {value}.")
        if fault == "less_than_equal":
            raise InputError(f"{self.name} must be at most {self.maximum:g}, not {value}.")
        raise InputError(f"{self.name} must be {self._wanted}, not {value!r}.")

    @cached_property
    def _validator(self) -> TypeAdapter:
        if self.choices:
            one_of: Any = Literal[self.choices]
            return TypeAdapter(one_of)
        if self.type is bool:
            return TypeAdapter(bool)
        # A whole number is read as a float first, so that it may be written as 1e3.
        number: Any = Annotated[float, Field(ge=self.minimum, le=self.maximum, allow_inf_nan=False)]
        if self.type is int:
            number = Annotated[number, AfterValidator(_WHOLE_NUMBER.validate_python)]
        return TypeAdapter(number)

    @property
    def _wanted(self) -> str:
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        wanted = {bool: "on or off", int: "a whole number", float: "a number"}[self.type]
        return f"{wanted} or {self.keyword}" if self.keyword else wanted


@dataclass(frozen=True, kw_only=True)
class Declaration:
    name: str  # As typed on the command line.
    title: str
    help: str  # One sentence for someone who has never programmed.
    parameters: tuple[Parameter, ...] = ()
    advanced: bool = False  # Listed under "More methods".

    def settings(self, choice: Choice) -> Settings:
        """Return every parameter's checked value: the chosen one, or its default."""
        known = [parameter.name for parameter in self.parameters]
        for name in choice.parameters:
            if name not in known:
                raise InputError(
                    f"{self.name} has no parameter {name}. It takes: {', '.join(known) or 'none'}."
                )
        settings: Settings = {p.name: p.read(choice.parameters.get(p.name)) for p in self.parameters}
        for each in self.parameters:
            value, bound = settings[each.name], settings.get(each.at_least)
            if value is not None and bound is not None and value < bound:
                raise InputError(f"{each.name} must be at least {each.at_least} ({bound:g}), not {value:g}.")
        return settings

    def described(self, choice: Choice, *, defaults: bool = True) -> str:
        """Return a choice in a few words, such as "Jaro (threshold 0.85, upper 1)"."""
        told = []
        for parameter in self.parameters:
            value = parameter.read(choice.parameters.get(parameter.name))
            if value is not None and (defaults or value != parameter.default):
                told.append(f"{parameter.name.replace('_', ' ')} {spelt(value)}")
        return f"{self.title} ({', '.join(told)})" if told else self.title


def spelt(value: Value) -> str:
    """Return a parameter's value as a user would type it."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def choice_from(value: Any) -> Choice:
    """Read `NAME:parameter=value:…`, or what `Choice` takes. A value may hold colons, as keys do."""
    if not isinstance(value, str):
        return Choice.parse(value)
    name, _, rest = value.partition(":")
    assignments = re.split(r":(?=\s*[\w-]+\s*=)", rest) if rest else []
    return Choice(name=name.strip(), parameters=dict(assigned(each, value) for each in assignments))


def assigned(text: str, whole: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"In {whole!r}, write {text!r} as name=value.")
    return name.strip().replace("-", "_"), value.strip()


Declared = TypeVar("Declared", bound=Declaration)


class Registry(Generic[Declared]):
    """Every declaration of one class that a package's modules define, so that adding one touches one file."""

    def __init__(self, noun: str, package: str, declared: type[Declared]) -> None:
        self.noun, self._package, self._declared = noun, package, declared
        self._added: set[str] = set()

    @cached_property
    def _by_name(self) -> dict[str, Declared]:
        path = importlib.import_module(self._package).__path__
        found = []
        for module in pkgutil.walk_packages(path, f"{self._package}."):
            items = vars(importlib.import_module(module.name)).values()
            found += [item for item in items if isinstance(item, self._declared)]
        return {item.name: item for item in sorted(found, key=lambda item: (item.advanced, item.name))}

    def add(self, declared: Declared) -> None:
        """Add a declaration from outside the package. It replaces one of its name that was added before."""
        if declared.name in self._by_name and declared.name not in self._added:
            raise InputError(f"There is a built-in {self.noun} {declared.name!r}. Choose another name.")
        if not re.fullmatch(r"[a-z][a-z0-9_-]*", declared.name):
            raise InputError(
                f"Name the {self.noun} in small letters, digits and hyphens, not {declared.name!r}."
            )
        self._added.add(declared.name)
        self._by_name[declared.name] = declared

    def __iter__(self) -> Iterator[Declared]:
        return iter(self._by_name.values())

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Declared:
        if name not in self._by_name:
            raise InputError(f"There is no {self.noun} {name!r}. Choose from: {', '.join(self._by_name)}.")
        return self._by_name[name]
