"""The screenshot of the studio. It needs Chromium."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
EXPORT_GROUPS = "A screen", "A vessel", "A tower in my massing", "A column"  # the last stays open


def remake_picture() -> None:
    sys.path.append(str(ROOT / "tests/apps/studio"))
    from driving import Tab, chromium, serving

    with TemporaryDirectory() as folder, serving(Path(folder)) as address, chromium() as browser:
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        tab = Tab(context, address, in_full=False)
        for kept, title in enumerate(EXPORT_GROUPS):
            if kept:
                tab.press("New")
            tab.press(title)
            tab.page.locator(".purposes").wait_for(state="detached")
            tab.press("Keep")
            tab.page.locator(".version img").nth(kept).wait_for()
        tab.press("Plans")
        tab.page.get_by_role("button", name="Plan 2", exact=True).click()
        tab.page.get_by_role("button", name="1,100 mm").wait_for()
        tab.page.locator('.status[data-state="good"]').wait_for()
        tab.page.mouse.move(700, 20)
        tab.page.wait_for_timeout(2000)  # for the board, and for highlights to fade
        tab.page.screenshot(path=ROOT / "docs/pictures/studio.png")
