"""The Video tab, in Chromium."""

from playwright.sync_api import expect

from tests.app.web.harness import messages, tab, upload
from tests.support import STRANGER, clip


def test_recordings_are_analysed_in_turn(page, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    recording = clip(tmp_path / "me.mp4", ("tree", 2), ("warrior", 2), person=STRANGER)
    tab(page, "Video")
    page.get_by_label("Make an annotated video").check()
    upload(page, "Analyse a recording", tmp_path / "notes.mp4", recording)
    expect(messages(page)).to_contain_text(["Found 2 held poses in me.mp4", "notes.mp4: "])
    page.reload()
    tab(page, "Video")
    expect(page.locator("#recording td:first-child")).to_have_text(["tree", "warrior"])
    expect(page.get_by_label("Annotated video", exact=True)).to_have_js_property("videoWidth", 640)
