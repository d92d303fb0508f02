"""The Video tab, in Chromium."""

from playwright.sync_api import expect

from tests.app.web.harness import messages, tab, upload
from tests.fsct.tracking.scenes import Figure, room
from tests.support import STRANGER, clip
from tests.videos import write_slides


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


def test_each_person_of_a_recording_has_rows_of_their_own(page, tmp_path):
    pair = room(Figure("warrior", 0.3, scale=0.42), Figure("tree", 0.75, clothes=1, scale=0.3))
    tab(page, "Video")
    page.get_by_label("Follow each person").check()
    upload(page, "Analyse a recording", write_slides(tmp_path / "pair.mp4", [(pair, 2)]))
    expect(page.locator("#recording td:nth-child(-n+2)")).to_have_text(
        ["1", "warrior", "2", "tree"]
    )
