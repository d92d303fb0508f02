import json

import pytest
from playwright.sync_api import sync_playwright

from tests.app.web.harness import launch
from tests.support import ROOT

SITE = ROOT / "export/fsct_export/targets/web/site"
ORIGIN = "http://localhost/"


@pytest.fixture(scope="module")
def javascript(request):
    """Calls a function of the module `SCRIPT`, which Chromium takes for a file of the site."""

    def serve(route):
        name = route.request.url.removeprefix(ORIGIN)
        if name:
            route.fulfill(path=request.module.SCRIPT if name == "test.js" else SITE / name)
        else:
            route.fulfill(body="")

    # As text, which Playwright carries far faster than lists.
    call = """async ([name, given]) =>
        JSON.stringify(await (await import("./test.js"))[name](JSON.parse(given)))"""
    with sync_playwright() as playwright, launch(playwright, "") as browser:
        (page := browser.new_page()).route("**", serve)
        page.goto(ORIGIN)
        yield lambda name, given: json.loads(page.evaluate(call, [name, json.dumps(given)]))
