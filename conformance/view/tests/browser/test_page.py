"""Opens the pages that `--html` writes in Chromium. The tool comes from PATH."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

MARKUP = "</pre><img src=missing.png onerror=alert(1)><script>alert(2)</script>"
READY = {"type": "ready", "protocol": 1, "name": MARKUP, "version": "1", "profiles": []}
PRINTS_MARKUP = f"""
import sys
input()
print({json.dumps({"outputs": [READY]})!r}, flush=True)
for _ in sys.stdin:
    print({MARKUP!r}, file=sys.stderr, flush=True)
    print({MARKUP!r}, flush=True)
"""
DAY_MS = 86_400_000


class PageTest(unittest.TestCase):
    """Each test also fails on a script error, a dialog or a request for anything but the page."""

    @classmethod
    def setUpClass(cls) -> None:
        """Starts one browser for all tests."""
        chromium = shutil.which("chromium")
        if chromium is None:
            raise RuntimeError("chromium is not on PATH: run .ci/setup.d/browser")
        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = cls.enterClassContext(playwright.chromium.launch(executable_path=chromium))

    def setUp(self) -> None:
        """Makes a folder to run the tool in."""
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def open(self, status: int, command: str, *arguments: str) -> None:
        """Runs the tool, which must exit with `status`, and opens its page."""
        file = self.folder / f"{command}.html"
        run = subprocess.run(
            ["inbox-conformance", command, "--html", file, *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)

        self.page = self.enterContext(self.browser.new_page(offline=True))
        trouble, requests = [], []
        for event in ("pageerror", "console", "dialog"):
            self.page.on(event, lambda it: trouble.append(it.text if hasattr(it, "text") else it))
        self.page.on("request", lambda request: requests.append(request.url))
        self.addCleanup(lambda: self.assertEqual((trouble, requests), ([], [file.as_uri()])))
        self.page.goto(file.as_uri())

    def test_the_marked_event_links_to_its_rule(self) -> None:
        """A reader gets from the failure to its event, and from there to the rule."""
        self.open(0, "run", "--filter", "offline-ceiling", "--trace", "trace.jsonl")
        # With a longer ceiling, the same run expires its mail a day early.
        trace = self.folder / "trace.jsonl"
        ceiling = '"offline_ceiling_ms":{}'.format
        trace.write_text(trace.read_text().replace(ceiling(30 * DAY_MS), ceiling(31 * DAY_MS)))
        self.open(1, "check", "trace.jsonl")

        self.page.get_by_role("link", name="Go to the event").first.click()
        mark = self.page.locator(".mark:target")
        expect(mark).to_be_in_viewport()
        expect(self.page.locator(".heads")).to_be_in_viewport()
        expect(self.page.locator(".offends").last).to_contain_text("expires as offline")

        mark.get_by_role("link", name="OFF-4").click()
        expect(self.page.locator(".rule:target")).to_be_in_viewport()
        expect(self.page.locator(".rule:target")).to_contain_text("offline_ceiling_ms")

    def test_thirty_days_are_a_short_diagram(self) -> None:
        """Probes fold, and the outage is a band."""
        self.open(0, "run", "--filter", "offline-ceiling")
        expect(self.page.locator(".diagram")).to_contain_text("30d")
        expect(self.page.locator(".folded").first).to_contain_text("every 300 s")
        expect(self.page.locator(".band.down").first).to_be_visible()
        self.assertLessEqual({"ops", "a", "hub", "b"}, {*self.lanes()})
        self.assertLess(self.page.locator(".row").count(), 40)

    def test_a_cluster_fits_the_window(self) -> None:
        """Nothing sticks out sideways, on a laptop or on a phone."""
        self.open(0, "run", "--filter", "rough-network")
        for width in (1280, 390):
            self.page.set_viewport_size({"width": width, "height": 800})
            self.assertEqual(self.page.evaluate("document.documentElement.scrollWidth"), width)

    def test_text_from_a_node_stays_text(self) -> None:
        """In its name, its line and its standard error."""
        self.open(1, "simulate", "--seed", "1", "--", sys.executable, "-c", PRINTS_MARKUP)
        expect(self.page.locator(".remarks")).to_contain_text(MARKUP)
        expect(self.page.locator(".breach").first).to_contain_text(MARKUP)
        expect(self.page.locator("img, script")).to_have_count(0)

    def lanes(self) -> list[str]:
        """The names over the diagram."""
        return self.page.locator(".head b").all_text_contents()
