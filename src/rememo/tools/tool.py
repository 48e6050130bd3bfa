"""A tool: a plain function, its JSON schema, and the conversion of a model's arguments."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rememo.errors import BadInput
from rememo.memory import Memory

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


@dataclass(frozen=True)
class Tool:
    """A function of a `Memory` and flat arguments. Its docstring is what the model reads."""

    name: str
    function: Callable[..., str]
    read_only: bool = False
    destructive: bool = False

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def schema(self) -> dict[str, Any]:
        parameters = self._parameters()
        return {
            "type": "object",
            "properties": {
                p.name: {"type": _JSON_TYPES[p.annotation]} for p in parameters.values()
            },
            "required": [p.name for p in parameters.values() if p.default is p.empty],
        }

    def call(self, memory: Memory, arguments: Mapping[str, Any]) -> str:
        parameters = self._parameters()
        given = {name: value for name, value in arguments.items() if value is not None}
        if unknown := given.keys() - parameters.keys():
            raise BadInput(
                f"Unknown argument {min(unknown)}. {self.name} takes: {', '.join(parameters)}."
            )
        if missing := [name for name in self.schema["required"] if name not in given]:
            raise BadInput(f"{self.name} needs the argument {missing[0]}.")
        return self.function(memory, **{n: _converted(parameters[n], v) for n, v in given.items()})

    def _parameters(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.function, eval_str=True).parameters.items())[1:])


def _converted(parameter: inspect.Parameter, value: object) -> object:
    """Models send "4" for 4 and "false" for false. Text is never parsed."""
    kind, word = parameter.annotation, str(value).strip().lower()
    try:
        if kind is bool:
            return {"true": True, "1": True, "false": False, "0": False, "": False}[word]
        if kind is not str:
            return kind(float(word))
        if not isinstance(value, list | dict):
            return str(value)
    except (KeyError, ValueError, OverflowError):
        pass
    raise BadInput(f"The argument {parameter.name} must be of type {_JSON_TYPES[kind]}.")
