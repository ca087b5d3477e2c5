"""From a click on the studio's board to the new draft, for 32×32×60, beside a bare draft build.

It does the same for a steered design, with a click that adds an attractor, and runs a 256×256
board. It needs Chromium.
"""

import asyncio
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import voxelife as vl
from voxelife.apps.studio.history import History, HistoryEntry
from voxelife.apps.studio.session import Session

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "apps" / "studio"))
from driving import Tab, chromium, serving

EDITS = 7
TARGET = 0.1  # seconds from a click to a steered draft in the page
DESIGN = {"seed.soup.size": 32, "engine.size": 32, "engine.boundary": "wrap", "engine.layers": 60}
STEERED = {
    "engine.size": 32,
    "engine.layers": 60,
    "placement.cell": 3,
    "engine.density": {"kind": "attractor", "points": [[0, 0, 90]], "reach": 60},
}
LARGE = (
    b"seed.soup.size = 256\nengine = {size = 256, boundary = 'wrap', layers = 1}\nform.detail = 1"
)
# Milliseconds from letting go of the button until the new mesh is in the scene, and until WebGL
# has finished drawing it.
TIMER = """() => { window.timing = new Promise((done) => addEventListener("pointerup", () => {
    const viewer = getElement(document.querySelector(".viewer"));
    const [began, { stage }] = [performance.now(), viewer];
    stage.show = (...form) => {
        delete stage.show;
        stage.show(...form);
        const arrived = performance.now() - began;
        requestAnimationFrame(() => {
            const gl = stage.renderer.getContext();
            gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
            done([arrived, performance.now() - began]);
        });
    };
}, { once: true, capture: true })) }"""
FINISHED = """() => {
    const gl = getElement(document.querySelector(".viewer")).stage.renderer.getContext();
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}"""


def bare_draft(design: dict[str, object]) -> float:
    recipe, times = vl.Recipe.load(None, design | {"form.detail": 1}), []
    for _ in range(EDITS):
        began = time.perf_counter()
        vl.build(recipe)
        times.append(time.perf_counter() - began)
    return median(times)


async def longest_stall(folder: Path) -> float:
    """How long the server could not answer, while it built the draft and the fine mesh."""
    session, longest = Session(History(HistoryEntry(vl.Recipe.load(None, DESIGN))), folder), 0.0
    session.refresh()
    while session.is_building:
        began = time.perf_counter()
        await asyncio.sleep(0.001)
        longest = max(longest, time.perf_counter() - began)
    return longest


async def steered_cpu(folder: Path) -> float:
    """The CPU time from a moved attractor to its packed draft, without the page's own share."""
    session, times = Session(History(HistoryEntry(vl.Recipe.load(None, STEERED))), folder), []
    drafted = asyncio.Event()
    session.built.append(drafted.set)
    for edit in range(EDITS):
        drafted.clear()
        began = time.process_time()
        await session.set("engine.density.points", [[edit + 1, 0, 90]])
        await drafted.wait()
        times.append(time.process_time() - began)
    session.close()
    return median(times)


def steered_times(tab: Tab) -> list[float]:
    text = vl.Recipe.load(None, STEERED).to_toml().encode()
    tab.open({"name": "steered.toml", "mimeType": "text/plain", "buffer": text})
    tab.figure("Steering").wait_for()  # or the tool would steer the design before it
    tab.page.locator(".steer").get_by_text("Attractor").click()
    tab.page.get_by_role("button", name="Reach").wait_for()
    tab.ready()

    def add_attractor(edit: int) -> None:
        box = tab.page.locator(".viewer").bounding_box()
        x, y = box["x"] + box["width"] / 2 - 50, box["y"] + box["height"] / 2
        tab.page.mouse.click(x + 20 * (edit % 2), y + 30 * (edit - EDITS // 2))

    return edit_times(tab, add_attractor)


def edit_times(tab: Tab, click: Callable[[int], None]) -> list[float]:
    times = []
    for edit in range(EDITS):
        tab.page.locator('.steering[data-current="true"]').wait_for(state="attached")
        tab.page.locator('.status:not([data-state="checking"])').wait_for()
        tab.page.evaluate(FINISHED)
        tab.page.evaluate(TIMER)
        click(edit)
        times.append(tab.page.evaluate("window.timing"))
        tab.ready()
    return [median(column) / 1000 for column in zip(*times, strict=True)]


def frame_rate(tab: Tab) -> float:
    tab.open({"name": "large.toml", "mimeType": "text/plain", "buffer": LARGE})
    tab.reaches("Population", 20_000)
    tab.ready()
    tab.page.evaluate(FINISHED)
    tab.page.get_by_role("slider", name="Speed").focus()
    for key in ("Shift+Tab", "Tab"):  # a control has the arrow keys only if Tab reached it
        tab.page.keyboard.press(key)
    for _ in range(2):  # to 30 a second, which is the most that shows every generation
        tab.page.keyboard.press("ArrowRight")
    tab.press("Run")
    tab.reaches("Generation", 10)
    first, began = tab.count("Generation"), time.perf_counter()
    tab.page.wait_for_timeout(5000)
    return (tab.count("Generation") - first) / (time.perf_counter() - began)


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder, bare, bare_steered = Path(scratch), bare_draft(DESIGN), bare_draft(STEERED)
        stall, cpu = asyncio.run(longest_stall(folder)), asyncio.run(steered_cpu(folder))
        settings = [f"--set={key}={value}" for key, value in DESIGN.items()]
        with serving(folder, *settings) as address, chromium() as browser:
            tab = Tab(browser.new_context(viewport={"width": 1280, "height": 720}), address)
            arrived, drawn = edit_times(tab, lambda edit: tab.drag((edit, edit)))
            (steered, _), rate = steered_times(tab), frame_rate(tab)
    print(f"A bare draft build             {bare:.3f} s")
    print(f"Click to the draft in the page {arrived:.3f} s, {arrived / bare:.1f} times that")
    print(f"Click to the draft drawn       {drawn:.3f} s")
    print(f"A bare steered draft build     {bare_steered:.3f} s")
    print(
        f"Click to that in the page      {steered:.3f} s, {steered / bare_steered:.1f} times that"
    )
    print(f"CPU time to grow and pack it   {cpu:.3f} s")
    print(f"The target of {TARGET} s is {'met' if steered <= TARGET else 'missed'}")
    print(f"Longest stall of the server    {stall:.3f} s")
    print(f"A 256×256 board                {rate:.1f} frames a second, of 30 asked for")


if __name__ == "__main__":
    main()
