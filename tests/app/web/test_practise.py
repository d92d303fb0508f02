"""The Practise tab, with a camera and a real `fsct app`."""

from dataclasses import replace

from playwright.sync_api import expect

import fsct
from fsct.mannequin import STANCES
from tests.app.web.harness import NASTY, capture, download, label, press, tab, undo, upload
from tests.support import STRANGER
from tools.browser import serving


def test_teach_two_poses_see_each_recognised_and_again_after_a_restart(visit, library_file, model):
    with serving(library_file) as server:
        page = visit(server, ("tree", 11), ("warrior", 11))
        press(page, "Start camera")
        label(page).to_have_text("Tree")  # a starter, at once
        capture(page, NASTY)
        label(page).to_have_text(NASTY)
        label(page).to_have_text("No pose I know")
        capture(page, "hero")
        label(page).to_have_text("hero")
        label(page).to_have_text(NASTY)
        assert page.evaluate("heard")[:5] == [f"local: {n}" for n in "54321"]
        expect(page.locator("#messages")).to_contain_text("Learnt “hero”")
    expect(page.locator("#live-notice")).to_contain_text("The app has stopped")
    assert list(fsct.Library(model, library_file).poses) == [NASTY, "hero"]
    with serving(library_file) as server:
        page = visit(server, ("warrior", 1), person=STRANGER)
        press(page, "Start camera")
        label(page).to_have_text("hero")
        capture(page, "by mistake")
        undo(page, "Learnt “by mistake”")
    assert list(fsct.Library(model, library_file).poses) == [NASTY, "hero"]


def test_practice_gives_a_cue_a_timer_and_a_history(visit, library, library_file, tmp_path):
    with serving(library_file) as server:
        page = visit(
            server, (replace(STANCES["warrior"], left_arm=(55, 55)), 5), (None, 3), person=STRANGER
        )
        press(page, "Start camera")
        expect(page.locator("#live-cue")).to_have_text("Raise your left arm")
        expect(page.locator("#live-tally")).to_have_text("1 hold · 1 rep")
        expect(page.locator("#live-scores li").first).to_contain_text("warrior")
        assert page.evaluate("[heard[0], awake]") == ["local: Raise your left arm", True]
        label(page).to_have_text("Step into view")
        expect(page.locator("#live-tally")).to_be_empty()
        press(page, "Turn off")
        tab(page, "History")
        expect(page.get_by_role("heading", name="Free practice").first).to_be_visible()
        download(page, "Export as CSV", tmp_path / "log.csv")
    assert ",warrior," in (tmp_path / "log.csv").read_text()


def test_a_teachers_routine_is_completed_by_a_student(
    visit, library, library_file, tmp_path, model
):
    with serving(library_file) as server:
        page = visit(server)
        tab(page, "Routines")
        page.get_by_label("Name of the routine").fill(NASTY)
        page.get_by_label("Seconds", exact=True).fill("2")
        for i, pose in enumerate(("warrior", "tree", "Rest")):
            page.get_by_role("combobox", name="Pose", exact=True).fill(pose)
            press(page, "Add step")
            expect(page.locator(".step")).to_have_count(i + 1)
        press(page, "Move step 2 up")
        expect(page.get_by_label("Pose of step 1")).to_have_value("tree")
        expect(page.locator(".step").first.locator(":focus")).to_have_count(1)
        name = download(page, "Save and export", tmp_path / "routine.json")
        assert name == "img-src-x-onerror-throw-1-7-7-x-é.routine.json"
    with serving(tmp_path / "student.db") as server:
        page = visit(server, ("tree", 4), ("warrior", 4), person=STRANGER)
        tab(page, "Routines")
        upload(page, "Import a routine", tmp_path / "routine.json")
        expect(page.locator(".step")).to_have_count(3)
        tab(page, "Practise")
        page.locator("select[name=routine]").select_option(label=NASTY)
        press(page, "Begin")
        expect(page.locator("#live-summary")).to_contain_text("3 of 3 steps done")
        expect(page.locator("#live-summary h2")).to_contain_text(NASTY)
        expect(page.locator("#live-summary svg rect")).to_have_count(3)
        assert "local: warrior. 2 seconds." in page.evaluate("heard")
    assert fsct.Library(model, tmp_path / "student.db").poses == {}


def test_a_denied_or_unplugged_camera_is_explained(visit, library_file):
    with serving(library_file) as server:
        page = visit(server, allow=False)
        press(page, "Start camera")
        expect(page.locator("#live-notice")).to_contain_text("The camera is blocked")
        page = visit(server)
        page.get_by_role("button", name="Start camera").press("Enter")
        label(page).to_have_text("Tree")
        unplug = "video => video.srcObject.getTracks()[0].dispatchEvent(new Event('ended'))"
        page.locator("fsct-stage video").evaluate(unplug)
        expect(page.locator("#live-notice")).to_contain_text("disconnected")
        press(page, "Start camera")
        label(page).to_have_text("Tree")


def test_two_tabs_each_see_their_own_frames(visit, library, library_file):
    with serving(library_file) as server:
        camera = visit(server, ("warrior", 1))
        press(camera, "Start camera")
        (demo := camera.context.new_page()).goto(server.url)
        demo.set_viewport_size({"width": 375, "height": 700})
        press(demo, "Watch the demo")
        label(demo).to_have_text("Tree")
        drawn = camera.locator("#live-label").get_attribute("data-frames")
        label(camera).not_to_have_attribute("data-frames", drawn)
        label(camera).to_have_text("warrior")
        expect(demo.locator("#live-cue")).to_have_text("Raise your left arm")
        assert demo.evaluate("document.documentElement.scrollWidth") <= 375
