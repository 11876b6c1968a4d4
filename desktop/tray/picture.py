"""The one source of every icon: a bookmark in a ring that fills as the context does."""

from typing import Literal

from PIL import Image, ImageDraw

Mood = Literal["working", "paused", "problem"]

_DISC = {"working": "#0f6b62", "paused": "#5f6772", "problem": "#b3261e"}
_TRACK = {"working": "#3f8f87", "paused": "#868d97", "problem": "#cf625b"}
_RING = "#ffc857"
_APP_ICON_FILL = 0.75
# Shapes are laid out on a grid of 100, and drawn large because Pillow does not smooth edges.
_OVERSAMPLING = 4
_BOOKMARK = ((35, 28), (65, 28), (65, 74), (50, 62), (35, 74))
_BARS = {"paused": ((35, 30, 46, 70), (54, 30, 65, 70)), "problem": ((44, 25, 56, 58), (44, 64, 56, 76))}


def draw_icon(size: int, fill: float = _APP_ICON_FILL, mood: Mood = "working") -> Image.Image:
    unit = size * _OVERSAMPLING / 100
    image = Image.new("RGBA", (size * _OVERSAMPLING,) * 2)
    pen = ImageDraw.Draw(image)

    def scaled(*numbers: int) -> list[float]:
        return [number * unit for number in numbers]

    pen.ellipse(scaled(1, 1, 99, 99), _DISC[mood])
    ring, width = scaled(5, 5, 95, 95), round(11 * unit)
    pen.ellipse(ring, outline=_TRACK[mood], width=width)
    pen.arc(ring, -90, -90 + 360 * min(fill, 1), _RING, width)
    if mood == "working":
        pen.polygon([number for corner in _BOOKMARK for number in scaled(*corner)], "white")
    for bar in _BARS.get(mood, ()):
        pen.rounded_rectangle(scaled(*bar), 3 * unit, "white")
    return image.reduce(_OVERSAMPLING)
