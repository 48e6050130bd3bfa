"""A tool: a plain function, whose signature gives its JSON schema and checks its arguments."""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import pydantic
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from rememo.api.memory import Memory
from rememo.core.text import encodable
from rememo.errors import BadInput


def _as_text(value: object) -> str:
    """A text as it is, or any other value as JSON, since models often send a list for its JSON."""
    return encodable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _as_lines(value: object) -> str:
    return "\n".join(map(_as_text, value)) if isinstance(value, list) else _as_text(value)


_Text = Annotated[str, pydantic.BeforeValidator(_as_text)]
Lines = Annotated[str, pydantic.BeforeValidator(_as_lines)]  # an item on each line, or a list


class _Terse(GenerateJsonSchema):
    """Leaves out titles and defaults, since the model is sent every schema with every request."""

    def field_title_should_be_set(self, schema: CoreSchema | Any) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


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

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = self._arguments.model_json_schema(schema_generator=_Terse)
        kept = {name: schema[name] for name in ("type", "properties")}
        return kept | {"required": schema.get("required", [])}

    def call(self, memory: Memory, arguments: Mapping[str, Any]) -> str:
        types = {name: field["type"] for name, field in self.schema["properties"].items()}
        # Some models fill every optional argument, with null or "" where they have nothing to say.
        given = {
            name: value
            for name, value in arguments.items()
            if value is not None and (value != "" or types.get(name, "string") == "string")
        }
        try:
            values = self._arguments.model_validate(given).model_dump(by_alias=True)
        except pydantic.ValidationError as error:
            # An unknown argument is listed last, and is the likely cause of a missing one.
            raise BadInput(self._explained(error.errors()[-1], types)) from None
        return encodable(self.function(memory, **values))

    @cached_property
    def _arguments(self) -> type[pydantic.BaseModel]:
        """A model of the arguments. It uses aliases, so that one may be called `json` or `_id`."""
        parameters = [*inspect.signature(self.function, eval_str=True).parameters.values()][1:]
        fields: dict[str, Any] = {
            f"argument_{place}": (
                _Text if p.annotation is str else p.annotation,
                pydantic.Field(... if p.default is p.empty else p.default, alias=p.name),
            )
            for place, p in enumerate(parameters)
        }
        config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)
        return pydantic.create_model(self.name, __config__=config, **fields)

    def _explained(self, error: ErrorDetails, types: Mapping[str, str]) -> str:
        name = str(error["loc"][0])
        if error["type"] == "extra_forbidden":
            return f"Unknown argument {name}. {self.name} takes: {', '.join(types)}."
        if error["type"] == "missing":
            return f"{self.name} needs the argument {name}."
        return f"The argument {name} must be of type {types[name]}."
