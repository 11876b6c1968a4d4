"""Renew the manual's pictures from the demo: python -m tests.webui.screenshots"""

import tempfile
from contextlib import closing
from pathlib import Path

from core.library import Library
from core.recall.engine import Recall
from desktop.demo import fill_demo
from tests.support import ROOT, Calls, scratch_environ
from tests.webui.site import PAGES, Site, chromium

# Each picture's address, language, theme, and what is clicked first.
PICTURES = {
    "today": (PAGES["today"], "en", "light", None),
    "project": (PAGES["project"], "en", "light", None),
    "search": (PAGES["search"], "zh", "dark", ".cover"),
}


def main():
    with tempfile.TemporaryDirectory() as folder, closing(Library(scratch_environ(Path(folder)))) as library:
        fill_demo(library)
        library.part(Recall).settle()
        with Site(library) as site, chromium() as browser:
            page = site.sign_in(browser, viewport={"width": 1280, "height": 860}).new_page()
            for name, (address, language, theme, clicked) in PICTURES.items():
                Calls(library)("settings_update", changes={"general.language": language, "general.theme": theme})
                page.goto(address)
                if clicked:
                    page.locator(clicked).first.click()
                    page.wait_for_selector(".drawer")
                page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
