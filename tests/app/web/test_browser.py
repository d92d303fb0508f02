import tempfile
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import expect

import fsct
from fsct.mannequin import STANCES
from tests import forms
from tests.app.web.harness import NASTY, capture, download, label, press, serving, tab, upload
from tests.support import STRANGER, clip, picture, save, stranger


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
    expect(page.locator("#live-notice")).to_contain_text("The app has stopped")
    assert list(fsct.Library(model, library_file).poses) == [NASTY, "hero"]
    with serving(library_file) as server:
        page = visit(server, ("warrior", 1), person=STRANGER)
        press(page, "Start camera")
        label(page).to_have_text("hero")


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
        page.get_by_label("Seconds").fill("2")
        for i, pose in enumerate(("warrior", "tree", "Rest")):
            page.get_by_role("combobox", name="Pose", exact=True).fill(pose)
            page.get_by_role("option", name=pose, exact=True).click()
            press(page, "Add step")
            expect(page.locator(".step")).to_have_count(i + 1)
        press(page, "Move step 2 up")
        expect(page.locator(".step b")).to_have_text(["tree", "warrior", "Rest"])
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


def test_the_gallery_teaches_edits_undoes_and_backs_up(
    visit, library, library_file, tmp_path, monkeypatch
):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    photos = [
        save(image, tmp_path / f"{i}.jpg")
        for i, image in enumerate([picture("star"), stranger("star"), picture(None)])
    ]
    with serving(library_file) as server:
        monkeypatch.setenv("TMPDIR", tempfile.gettempdir())
        page = visit(server)
        pictures = expect(page.locator("#gallery img"))
        tab(page, "Poses")
        page.get_by_label("Name of the pose").fill(NASTY)
        upload(page, "Teach from photos or videos", *photos)
        expect(page.get_by_text("Skipped: 2.jpg: nobody in it")).to_be_visible()
        expect(page.get_by_text(f"Learnt “{NASTY}” from 2 examples")).to_be_visible()
        assert not list(Path(scratch).rglob("*.jpg"))

        press(page, f"Delete example 1 of {NASTY}")
        pictures.to_have_count(3)
        page.get_by_label("Name of tree").fill("oak")
        page.keyboard.press("Enter")
        press(page, "Delete oak")
        pictures.to_have_count(2)
        press(page, "Undo")
        pictures.to_have_count(3)
        assert library.poses == {"warrior": 1, NASTY: 1, "oak": 1}

        download(page, "Back up", tmp_path / "backup.db")
        press(page, "Delete warrior")
        pictures.to_have_count(2)
        upload(page, "Merge a backup", tmp_path / "backup.db")
        pictures.to_have_count(3)
        press(page, "Copy Cobra to my poses")
        expect(page.get_by_label("Name of Cobra")).to_be_visible()
        press(page, "Undo")
        pictures.to_have_count(3)
    assert not list(scratch.glob("fsct-*"))


def test_a_folder_of_every_form_is_uploaded(visit, library, library_file, tmp_path):
    forms.write(tmp_path / "oak", forms.same() | forms.broken() | forms.LITTER)
    with serving(library_file) as server:
        page = visit(server)
        tab(page, "Poses")
        page.get_by_label("Name of the pose").fill("oak")
        upload(page, "Teach from this pose's folder", tmp_path / "oak")
        expect(page.get_by_text(f"Learnt “oak” from {len(forms.same())} examples")).to_be_visible()
        skipped = page.get_by_text("Skipped: ").inner_text().removeprefix("Skipped: ").split("; ")
    assert {problem.partition(":")[0] for problem in skipped} == set(forms.broken())
    library.remove("tree")
    assert library.classify(stranger("tree")).label == "oak"


def test_a_recording_becomes_segments(visit, library, library_file, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    with serving(library_file) as server:
        page = visit(server)
        tab(page, "Video")
        upload(page, "Analyse a recording", tmp_path / "notes.mp4")
        expect(page.get_by_text("notes.mp4: it is damaged, cut off or not a video")).to_be_visible()
        page.get_by_label("Make an annotated video").check()
        upload(
            page,
            "Analyse a recording",
            clip(tmp_path / "me.mp4", ("tree", 2), ("warrior", 2), person=STRANGER),
        )
        expect(page.locator("#recording td:first-child")).to_have_text(["tree", "warrior"])
        expect(page.locator("video[src*=annotated]")).to_have_js_property("videoWidth", 640)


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
