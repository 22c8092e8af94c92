"""A study's settings as a typed parameter of a deployment, with every one optional."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from flows.study.settings import Study
from ml.settings import Section


def all_optional(model: type[BaseModel], name: str) -> type[BaseModel]:
    """Without defaults, which the UI would fill in and so override the chosen study's own."""
    fields: dict[str, Any] = {}
    for key, field in model.model_fields.items():
        kind: Any = field.annotation
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            kind = all_optional(kind, f"{kind.__name__}Settings")
        elif field.metadata:
            kind = Annotated[(kind, *field.metadata)]
        title = key.replace("_", " ").capitalize()
        fields[key] = (kind | None, Field(None, title=title, description=field.description))
    return create_model(name, __base__=Section, **fields)


Settings: Any = all_optional(Study, "Settings")
