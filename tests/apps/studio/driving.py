"""Start a studio, and use it in Chromium as a person would."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--enable-unsafe-swiftshader",  # WebGL without a GPU
]
PATIENCE = 180_000  # milliseconds; the first use of SproutLife compiles it
# Some buttons draw at random, and a test must not depend on luck.
SEEDED = "import random, voxelife.__main__ as command; random.seed(1); command.main()"


@contextmanager
def serving(folder, *arguments, **options):
    """The address of a studio that was started in `folder`, and keeps its autosaves there."""
    command = [sys.executable, "-c", SEEDED, "studio", "--port", "0", "--no-browser"]
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(
            [*command, "--autosave", folder / "autosave", *arguments],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            **options,
        ) as server,
    ):
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser
        browser.close()


class Tab:
    def __init__(self, context, address, *, in_full=True):
        """With `in_full`, the first choice of a purpose is skipped, and every control is shown."""
        self.page = page = context.new_page()
        self.errors, self.requests = [], []
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", lambda socket: self.requests.append(socket.url))
        page.goto(address)
        self.ready()
        if in_full:
            if page.locator(".purposes").count():
                self.press("Close")
                expect(page.locator(".purposes")).to_have_count(0)
            self.press("More")
            expect(self.control("engine.kind")).to_be_visible()

    def ready(self):
        expect(self.page.get_by_role("status")).to_have_attribute("data-built", "true")
        expect(self.page.locator(".viewer")).not_to_have_attribute("data-shown", "0")
        expect(self.page.locator(".viewer")).to_have_attribute("data-draft", "false")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def field(self, key):
        return self.page.get_by_role("textbox", name=key, exact=True)

    def type(self, key, text):
        self.write(self.field(key), text)
        self.page.keyboard.press("Enter")

    def write(self, field, text):
        """Replace a field's text, key by key."""
        field.click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(text) if text else self.page.keyboard.press("Delete")

    def paste(self, text):
        """Put `text` on the clipboard, and press Ctrl+V outside any field."""
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.locator(".wordmark").click()
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("ControlOrMeta+v")

    def notice(self, text):
        return self.page.locator(".notice").filter(has_text=text).first

    def saved(self, folder):
        """The recipe file that Save downloads."""
        return self.download(folder, lambda: self.press("Save"))

    def choose(self, key, choice):
        self.control(key).locator(".field").click()
        self.page.get_by_role("option", name=choice, exact=True).click()

    def control(self, key):
        return self.page.locator(f'[data-key="{key}"]')

    def counter(self, name):
        return self.page.locator(f'[data-counter="{name}"]')

    def count(self, name):
        return int(self.counter(name).inner_text().replace(",", ""))

    def reaches(self, name, least):
        self.page.wait_for_function(
            "([name, least]) => document.querySelector(`[data-counter=${name}]`)"
            "?.textContent.replaceAll(',', '') >= least",
            arg=[name, least],
        )

    def figure(self, name):
        return self.page.locator(f'[data-figure="{name}"]').first

    def view(self):
        return self.page.evaluate("getElement(document.querySelector('.board')).view")

    def pixel(self, x, y):
        """Where on the screen a cell of a square board is."""
        box, view = self.page.get_by_label("Board", exact=True).bounding_box(), self.view()
        return (
            box["x"] + box["width"] / 2 + (x - view["x"]) * view["size"],
            box["y"] + box["height"] / 2 + (y - view["y"]) * view["size"],
        )

    def drag(self, first, *rest):
        """Press on the first cell, and let go on the last."""
        start, *others = [self.pixel(*cell) for cell in (first, *rest)]
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for place in others:
            self.page.mouse.move(*place)
        self.page.mouse.up()

    def cells(self):
        """The x, y of each cell on show."""
        found = self.page.evaluate(
            "() => { const { xs, ys } = getElement(document.querySelector('.board')).frames[0];"
            "return [...xs].map((x, at) => [x, ys[at]]) }"
        )
        return set(map(tuple, found))

    def open(self, *files):
        with self.page.expect_file_chooser() as chooser:
            self.press("Open")
        chooser.value.set_files(files)

    def download(self, folder, action):
        with self.page.expect_download() as started:
            action()
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path

    def export(self, folder, suffix):
        self.press("Export")
        self.page.locator(".all-files summary").click()
        item = self.page.locator(f'.all-files [data-ending=".{suffix.lower()}"]')
        path = self.download(folder, item.click)
        self.close_dialog()
        return path

    def close_dialog(self):
        self.press("Close")
        expect(self.page.locator(".sheet")).to_have_count(0)
