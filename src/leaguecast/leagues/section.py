"""The base of every table in a league file, and the kinds of value that several share."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Count = Annotated[int, Field(ge=1, le=1000)]
Score = Annotated[int, Field(ge=0, le=9999)]


class Section(BaseModel):
    """Immutable, and strict about unknown keys, so that a misspelt rule is never ignored."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    def given(self) -> dict[str, Any]:
        """The keys that its file wrote."""
        return {key: getattr(self, key) for key in self.model_fields_set}
