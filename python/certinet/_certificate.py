"""A certificate, and how it shows itself."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Decimal
from html import escape

from . import _native


@dataclass(frozen=True, kw_only=True, repr=False)
class Certificate:
    """With probability at least 1 - `delta`, the `loss` on new rows is at most `bound`.

    It prints as the sentence that states the claim and its assumptions.

    Attributes:
        bound: The upper limit on the loss, as a share.
        loss: What is counted, such as "error" or "misses".
        claim: The name of that claim in the command's JSON.
        scope: Whose rows it is about, such as "class fault, site north"; `None` for all.
        required: The requirement as it was given, if there was one.
        coverage: The share of targets that intervals or sets hold.
        threshold: The cut-off of a requirement on classes, in log-odds or in assessed scores.
        method, inequality, predictor: As their keywords spell them.
        rows: How many rows the bound counts, or groups if `grouped`.
        empirical_error: The loss that was measured on those.
        kl: For PAC-Bayes, the divergence from the prior in nats.
        from_new_rows: Whether `certify` or `assess` made it.
        is_companion: Whether it bounds the price of a requirement.
        parts: All the model's claims, which hold at once: one for each class and subgroup, and
            then any companion. `Model.certificate_` itself is the one with the largest bound.
        warnings: What may make it misleading.
    """

    sentence: str
    bound: float
    delta: float
    loss: str
    claim: str
    scope: str | None
    required: float | None
    coverage: float | None
    threshold: float | None
    method: str
    inequality: str
    predictor: str
    rows: int
    grouped: bool
    empirical_error: float
    kl: float | None
    from_new_rows: bool
    is_companion: bool
    parts: tuple["Certificate", ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def companion(self) -> "Certificate | None":
        """The bound on what a requirement costs, such as the false alarms of `max_miss`."""
        return next((part for part in self.parts if part.is_companion), None)

    def __repr__(self) -> str:
        claims = [part._statement() for part in self.parts or [self]]
        return "\n".join([*(f"Warning: {warning}." for warning in self.warnings), *claims])

    def _repr_html_(self) -> str:
        warnings = "".join(
            f'<p style="border-left:4px solid #d97706;padding-left:.6em">'
            f"<b>Warning:</b> {escape(warning)}.</p>"
            for warning in self.warnings
        )
        units = "Groups" if self.grouped else "Rows"
        head = f"<tr><th></th><th>Guaranteed at most</th><th>Measured</th><th>{units}</th></tr>"
        lines = "".join(part._table_row() for part in self.parts or [self])
        # Two dollar signs in users' names would otherwise become a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:46em">{warnings}'
            f"<p>{escape(self._statement())}</p><table>{head}{lines}</table>"
            f'<p style="opacity:.7;font-size:smaller">{self.method}, {self.inequality}, '
            f"δ = {self.delta:g}. It is void if preprocessing was fitted, or settings were chosen, "
            f"on the certified rows: then call <code>certify</code> with fresh ones.</p></div>"
        )

    def _statement(self) -> str:
        return f"For {self.scope}: {self.sentence}" if self.scope else self.sentence

    def _table_row(self) -> str:
        name = escape(", ".join(filter(None, [self.loss, self.scope])))
        bound = (100 * Decimal(repr(self.bound))).quantize(Decimal("0.01"), ROUND_CEILING)
        return (
            f'<tr><th style="text-align:left">{name}</th><td><b>{bound} %</b></td>'
            f"<td>{100 * self.empirical_error:.2f} %</td><td>{self.rows}</td></tr>"
        )


def certificate_of(model: _native.Model, warnings: list[str]) -> Certificate | None:
    found = [Certificate(**fields) for fields in model.certificates()]
    return replace(found[0], parts=tuple(found[1:]), warnings=tuple(warnings)) if found else None
