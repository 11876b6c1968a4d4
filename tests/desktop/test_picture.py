from PIL import Image, ImageChops, ImageStat

from assets import FOLDER
from desktop.tray.picture import draw_icon


def test_the_shipped_icon_is_the_drawn_one():
    """If not, copy the 256-pixel one that `python packaging/icons.py FOLDER` writes."""
    with Image.open(FOLDER / "icons" / "memtray.png") as shipped:
        assert max(ImageStat.Stat(ImageChops.difference(shipped, draw_icon(256))).mean) < 1


def test_the_ring_grows_with_the_fill_and_stops_when_full():
    redness = [ImageStat.Stat(draw_icon(22, fill)).mean[0] for fill in (0, 0.1, 0.5, 0.9, 1, 4)]
    assert redness[:5] == sorted(set(redness))
    assert redness[5] == redness[4]
