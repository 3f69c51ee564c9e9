"""What the command would print, as objects."""

import html
import json
from typing import Any, Self

from ._errors import warn


class Result:
    """A result that prints as the command's text, and has its JSON members as attributes.

    `members` is the whole JSON object.
    """

    def __init__(self, text: str, members: str) -> None:
        self.text = text.rstrip("\n")
        self.members: dict[str, Any] = json.loads(members)

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["members"][name]
        except KeyError:
            raise AttributeError(f"this result has no member {name!r}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.members]

    def __repr__(self) -> str:
        return self.text or repr(self.members)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def _warned(self) -> Self:
        warn((one["kind"], one["message"]) for one in self.members["typed_warnings"])
        return self


class Verification(Result):
    """What `Model.verify` found. It is true if the certificate stands."""

    stands: bool
    checks: list[dict[str, Any]]

    def __bool__(self) -> bool:
        return self.stands


class Monitoring(Result):
    """What `Model.monitor` found.

    `contradicted` is `None` for rows without targets. `alarm["row"]` counts from 1.
    """

    contradicted: bool | None
    alarm: dict[str, Any] | None
    drift: list[dict[str, Any]] | None
