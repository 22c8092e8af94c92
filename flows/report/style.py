"""How figures look, and how they are saved."""

import io
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

from flows.report.content import Content
from flows.report.words import sentences, when
from flows.text import NOT_IN_XML

WIDTH = 4.2  # inches: it fits a journal's column and a half, and can be read on a phone
# Okabe and Ito's palette, with line styles so that nothing rests on colour alone.
BLUE, ORANGE, GREEN, RED, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#666666"
LOOKS = {
    "logistic": (RED, "--", "s"),
    "age_sex": (GREY, "-.", "^"),
    "framingham": (GREEN, ":", "D"),
}
RECOMMENDED_LOOK = (BLUE, "-", "o")
KOREAN_FONTS = (
    "Noto Sans CJK KR",
    "Noto Sans KR",
    "NanumGothic",
    "Apple SD Gothic Neo",
    "Malgun Gothic",
)


@dataclass(frozen=True)
class Sketch:
    figure: Figure
    title: str
    note: str = ""


@contextmanager
def theme() -> Iterator[None]:
    installed = set(font_manager.get_font_names())
    settings: dict[Any, object] = {
        "font.family": ["sans-serif", *(name for name in KOREAN_FONTS if name in installed)],
        "font.size": 8.5,
        "axes.titlesize": 8.5,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "legend.fontsize": 8,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "svg.fonttype": "none",
        "svg.hashsalt": "knhanes",
        "text.parse_math": False,  # a $ in a label is a dollar sign
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def look_of(model: str) -> tuple[str, str, str]:
    """Its colour, dashes and marker."""
    return LOOKS.get(model, RECOMMENDED_LOOK)


def canvas(height: float) -> Figure:
    return Figure(figsize=(WIDTH, height), layout="constrained")


def short(label: str, width: int = 24, lines: int = 2) -> str:
    return textwrap.fill(label, width, max_lines=lines, placeholder="…")


def render(figure: Figure, content: Content) -> tuple[bytes, bytes]:
    """As SVG and PNG. A figure travels without its page, so it carries the run's warnings."""
    run = content.run
    inflated = "The paper's protocol, which inflates performance."
    banner = sentences(
        when(run["is_synthetic"], "SYNTHETIC DATA: not real people."),
        inflated if run["protocol"] == "paper" else run["caveat"],
    )
    if banner:
        figure.suptitle(textwrap.fill(banner, 55), color="#A33E00", weight="bold", size=8)
    svg, png = io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
    figure.set_layout_engine("none")
    figure.savefig(png, format="png", dpi=300, pil_kwargs={"compress_level": 2})
    return NOT_IN_XML.sub(" ", svg.getvalue().decode()).encode(), png.getvalue()
