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
from flows.text import NOT_IN_XML

WIDTH = 7.0  # inches: two journal columns
# Okabe and Ito's palette, with line styles so that nothing rests on colour alone.
BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#777777",
)
LOOKS = {
    "mlp": (BLUE, "-", "o"),
    "svm": (ORANGE, "--", "s"),
    "random_forest": (GREEN, "-.", "^"),
    "lightgbm": (RED, (0, (5, 1)), "D"),
    "ensemble": (PINK, (0, (3, 1, 1, 1)), "P"),
    "recommended": ("#332288", "-", "*"),
    "logistic": ("black", ":", "v"),
    "age_sex": (GREY, (0, (2, 2)), "x"),
    "framingham": (SKY, (0, (1, 1)), "+"),
}
FURTHER_LOOKS = [("#999933", (0, (6, 2, 1, 2)), "h"), ("#882255", (0, (4, 4)), "<")]
KOREAN_FONTS = (
    "Noto Sans CJK KR",
    "Noto Sans KR",
    "NanumGothic",
    "Apple SD Gothic Neo",
    "Malgun Gothic",
)


@dataclass(frozen=True)
class Drawn:
    caption: str
    svg: bytes
    png: bytes


@contextmanager
def theme() -> Iterator[None]:
    installed = set(font_manager.get_font_names())
    settings: dict[Any, object] = {
        "font.family": ["sans-serif", *(name for name in KOREAN_FONTS if name in installed)],
        "font.size": 8,
        "axes.titlesize": 8.5,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "legend.fontsize": 7,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "svg.fonttype": "none",
        "svg.hashsalt": "knhanes",
        "text.parse_math": False,  # a $ in a label is a dollar sign
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def look_of(key: tuple[str, str], content: Content) -> tuple[str, Any, str]:
    """A model's colour, dashes and marker."""
    if key == content.recommended:
        return LOOKS["recommended"]
    further = [name for name in content.classifiers if name not in LOOKS]
    return LOOKS.get(key[0]) or FURTHER_LOOKS[further.index(key[0]) % len(FURTHER_LOOKS)]


def canvas(height: float) -> Figure:
    return Figure(figsize=(WIDTH, height), layout="constrained")


def short(label: str) -> str:
    return label if len(label) <= 48 else f"{label[:47]}…"


def render(figure: Figure, caption: str, content: Content) -> Drawn:
    """A figure travels without its page, so it carries the run's warnings itself."""
    banner = ["SYNTHETIC DATA: not real people."] * content.run["is_synthetic"]
    banner += [
        "The paper's protocol: performance is inflated and intervals are too narrow."
    ] * bool(content.run["caveat"])
    if banner:
        figure.suptitle(textwrap.fill(" ".join(banner), 90), color="#A33E00", weight="bold", size=8)
    svg, png = io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
    figure.set_layout_engine("none")
    figure.savefig(png, format="png", dpi=300, pil_kwargs={"compress_level": 2})
    return Drawn(caption, NOT_IN_XML.sub(" ", svg.getvalue().decode()).encode(), png.getvalue())
