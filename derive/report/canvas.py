"""What all plots share: a style fit for a paper, labels, and bytes that are the same in every run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib.rcsetup
import numpy as np
from flint import arb
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

from derive.formula.latex.printer import to_latex
from derive.formula.reading import Formula, read_expression
from derive.numeric.point import Number, excludes_zero, scientific
from derive.report.files import SIGNATURE

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
STYLE: Any = {
    "figure.figsize": (5.4, 3.7),
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 10.5,
    "mathtext.fontset": "stix",
    "text.usetex": False,
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=COLOURS),
    "axes.formatter.use_mathtext": True,
    "axes.linewidth": 0.6,
    "axes.titlesize": 10.5,
    "legend.fontsize": 9,
    "legend.edgecolor": "none",
    "legend.framealpha": 0.85,
    "lines.linewidth": 1.4,
    "pdf.fonttype": 42,
    "svg.hashsalt": "derive",
}
METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"Creator": SIGNATURE, "CreationDate": None},
    "svg": {"Creator": SIGNATURE, "Date": None},
    "png": {"Software": SIGNATURE},
}


class _Figure(Figure):
    """It is not known to pyplot, so it needs no display and no closing, and shows itself in Jupyter."""

    def _repr_svg_(self) -> str:
        return figure_bytes(self.axes[0], "svg").decode()


@contextmanager
def paper_axes(ax: Axes | None = None) -> Iterator[Axes]:
    """Axes to draw on: the caller's, in the caller's style, or else new ones in ours."""
    if ax is not None:
        yield ax
        return
    with matplotlib.rc_context(STYLE):
        figure = _Figure()
        yield figure.add_subplot()
        # Ticks take their fonts when they are first drawn.
        figure.draw_without_rendering()


def figure_bytes(ax: Axes, format: str) -> bytes:
    """The figure that holds these axes, in one of the formats of METADATA."""
    buffer, figure = BytesIO(), ax.get_figure(root=True)
    assert figure is not None
    with matplotlib.rc_context(STYLE):
        figure.savefig(buffer, format=format, metadata=METADATA[format])
    return buffer.getvalue()


def math_label(formula: Formula) -> str:
    """A formula as a Matplotlib label: typeset, or as plain text where Matplotlib lacks a command."""
    expr = read_expression(formula)
    label = f"${to_latex(expr)}$"
    try:
        MathTextParser("path").parse(label)
    except ValueError:
        return str(expr)
    return label


def doubles(values: Sequence[Number | None]) -> tuple[Any, str]:
    """The values as doubles, in units of a power of ten if they need one, and that unit for a label."""
    sizes = [abs(arb(value)).mid() for value in values if value is not None and excludes_zero(value)]
    power = scientific(max(sizes), 1)[1] if sizes else 0
    power = power if abs(power) > 100 else 0
    unit = arb(10) ** power
    doubles = [np.nan if value is None else float((value / unit).mid()) for value in values]
    exponent = str(power) if abs(power) < 10**9 else f"{float(arb(power)):.3g}"
    return np.array(doubles), f" / $10^{{{exponent}}}$" if power else ""


def shade(ax: Axes, x: Any, where: Any, colour: str, label: str) -> None:
    """Each place stands for the stretch up to halfway to its neighbours."""
    if where.any():
        ends = np.concatenate([x[:1], np.repeat((x[1:] + x[:-1]) / 2, 2), x[-1:]])
        style: Any = {"color": colour, "alpha": 0.13, "linewidth": 0, "transform": ax.get_xaxis_transform()}
        ax.fill_between(ends, 0, 1, where=np.repeat(where, 2).tolist(), label=label, **style)
