"""What scikit-learn asks of an estimator, without needing it to be installed."""

import copy
import dataclasses
import inspect
import sys
from typing import Any, Self

from ._errors import Error, SettingsError


class NotFittedError(Error, ValueError, AttributeError):
    """Stands in for scikit-learn's, in a program that has not imported it."""


def not_fitted(name: str) -> Exception:
    message = f"this {name} is not fitted yet; call `fit`, or open a model with `certinet.load`"
    return scikit_exception("NotFittedError", NotFittedError)(message)


def scikit_exception(name: str, otherwise: type[Any]) -> Any:
    """A program that has not imported scikit-learn's class cannot be catching it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


def other_user_of_the_rows() -> str | None:
    """What, among the callers of `fit`, has learnt from the rows before they got here."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if not frame.f_globals.get("__name__", "").startswith("sklearn."):
            continue
        caller = frame.f_locals.get("self")
        if hasattr(caller, "best_params_"):
            return f"the {type(caller).__name__} that chose its settings"
        for _, step in getattr(caller, "steps", [])[:-1]:
            if step not in (None, "passthrough") and _learns(step):
                return f"the pipeline's {type(step).__name__}"
    return None


def _learns(step: Any) -> bool:
    return not hasattr(step, "__sklearn_tags__") or step.__sklearn_tags__().requires_fit


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class Parameters:
    """A subclass's fields are its parameters."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The keywords of the constructor."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Changes keywords of the constructor, for the next `fit`."""
        for name in params.keys() - self.get_params().keys():
            raise SettingsError(f"Invalid parameter {name!r} for estimator {type(self).__name__}")
        vars(self).update(params)
        return self

    def get_metadata_routing(self) -> Any:
        """Asks for groups and subgroups, since a certificate without them could be false."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        for name in ("groups", "subgroups"):
            request.fit.add_request(param=name, alias=True)
        return request

    def __sklearn_clone__(self) -> Self:
        # scikit-learn's own way would leave a fitted `prior` unfitted.
        return type(self)(**copy.deepcopy(self.get_params()))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=True),
            input_tags=InputTags(three_d_array=True, allow_nan=True),
            # A row's noise depends on which rows come before it.
            non_deterministic=True,
        )

    def __repr__(self) -> str:
        given = [
            f"{field.name}={getattr(self, field.name)!r}"
            for field in dataclasses.fields(self)
            if repr(getattr(self, field.name)) != repr(field.default)
        ]
        return f"{type(self).__name__}({', '.join(given)})"
