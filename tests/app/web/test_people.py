"""Several people in front of the app's camera."""

from playwright.sync_api import expect

from tests.app.web.harness import NASTY, label, press
from tests.fsct.tracking.scenes import Figure, room
from tests.support import jpeg
from tools.browser import serving

PAIR = room(Figure("warrior", 0.3, scale=0.42), Figure("tree", 0.75, clothes=1, scale=0.3))


def click_picture(page, share):
    box = page.locator("fsct-stage canvas").bounding_box()
    page.mouse.click(box["x"] + share * box["width"], box["y"] + 0.65 * box["height"])


def test_a_click_or_the_keyboard_chooses_whom_to_coach(visit, library, library_file, tmp_path):
    library.rename("tree", NASTY)
    with serving(library_file) as server:
        page = visit(server)
        (tmp_path / "camera.mjpeg").write_bytes(3 * jpeg(PAIR))
        page.get_by_label("Everyone").check()
        press(page, "Start camera")
        tags = page.get_by_role("group", name="Whom to coach").get_by_role("button")
        expect(tags).to_have_text(["1 warrior", f"2 {NASTY[:19]}…"])
        label(page).to_have_text("warrior")
        assert tags.nth(1).bounding_box()["x"] < tags.first.bounding_box()["x"]  # mirrored
        click_picture(page, 0.25)
        label(page).to_have_text(NASTY)
        expect(page.locator("#live-person")).to_have_text("Coaching 2")

        tags.first.press("Enter")
        label(page).to_have_text("warrior")
        expect(tags.first).to_have_attribute("aria-pressed", "true")
        expect(tags.first).to_be_focused()

        page.set_viewport_size({"width": 375, "height": 700})
        page.get_by_label("Mirror").uncheck()
        page.locator("fsct-stage canvas").scroll_into_view_if_needed()
        click_picture(page, 0.75)
        label(page).to_have_text(NASTY)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375

        page.get_by_label("Just me").check()
        expect(tags).to_have_count(0)
        label(page).to_have_text("warrior")
