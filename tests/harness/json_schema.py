"""Checks a value against the part of JSON Schema that the API's description uses."""

from collections.abc import Iterator
from typing import Any

TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}
Schema = dict[str, Any]


def faults(
    value: object, schema: Schema, schemas: dict[str, Schema], at: str = "$"
) -> Iterator[str]:
    if "$ref" in schema:
        yield from faults(value, schemas[schema["$ref"].rpartition("/")[2]], schemas, at)
    for part in schema.get("allOf", ()):
        yield from faults(value, part, schemas, at)
    choices = schema.get("anyOf") or schema.get("oneOf")
    if choices and all(any(faults(value, choice, schemas, at)) for choice in choices):
        yield f"{at} is none of {choices}"
    names = schema.get("type", list(TYPES))
    if not any(
        type(value) in TYPES[name] for name in ([names] if isinstance(names, str) else names)
    ):
        yield f"{at} is {value!r:.80}, not {names}"
    if value not in schema.get("enum", [schema.get("const", value)]):
        yield f"{at} cannot be {value!r:.80}"
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from faults(item, schema.get("items", {}), schemas, f"{at}[{index}]")
    if isinstance(value, dict):
        yield from (
            f"{at} lacks {name}" for name in schema.get("required", ()) if name not in value
        )
        for name, member in value.items():
            part = schema.get("properties", {}).get(name, schema.get("additionalProperties", {}))
            if part is False:
                yield f"{at} has {name}"
            elif part is not True:
                yield from faults(member, part, schemas, f"{at}.{name}")
