"""The Poses tab and the activity bar, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests import forms
from tests.app.web.harness import (
    NASTY,
    download,
    finish_double_click,
    messages,
    press,
    tab,
    undo,
    upload,
)
from tests.support import picture, save, stranger


@pytest.fixture
def page(page):
    tab(page, "Poses")
    expect(cards(page)).to_have_count(2)
    return page


def cards(page):
    return page.locator("#gallery [data-pose]")


def teach(page, pose, *paths):
    page.get_by_label("Name of the pose").fill(pose)
    upload(page, "Teach from photos or videos", *paths)


def rename(page, pose, name):
    page.get_by_label(f"Name of {pose}").fill(name)
    page.keyboard.press("Enter")
    expect(messages(page).first).to_have_text(f"Renamed “{pose}” to “{name}”.")


def left_out(page):
    return dict(line.split(": ", 1) for line in page.locator(".left-out li").all_inner_texts())


def test_every_file_left_out_is_in_a_list_that_stays(page, library, services, tmp_path):
    star = save(picture("star"), tmp_path / "star.jpg")
    copy = save(picture("star"), tmp_path / "copy.jpg")
    others = forms.write(tmp_path, {"notes.txt": b"Stand tall.", "empty.jpg": b""})
    teach(page, NASTY, star, copy, save(picture(None), tmp_path / "room.jpg"), *others)
    expect(messages(page)).to_have_text([f"Learnt “{NASTY}” from 1 example."])
    assert not list(services.scratch.iterdir())
    rename(page, "tree", "oak")
    page.reload()
    expect(messages(page)).to_have_count(2)
    assert left_out(page) == {
        "copy.jpg": f"a duplicate; “{NASTY}” has it already",
        "room.jpg": "nobody in it",
        "empty.jpg": "the file is empty",
        "notes.txt": "not a picture or a video",
    }
    undo(page, "Learnt")
    assert library.poses == {"oak": 1, "warrior": 1}


def test_uploads_queue_and_edits_go_on_while_teaching(page, library, gate, tmp_path):
    teach(page, "tree", save(stranger("tree"), tmp_path / "1.jpg"))
    teach(page, "star", save(picture("star"), tmp_path / "2.jpg"))
    teach(page, "triangle", save(picture("triangle"), tmp_path / "3.jpg"))
    expect(page.locator(".job small")).to_have_text(["0%", "waiting its turn", "waiting its turn"])
    press(page, "Cancel: Teaching “triangle”")
    expect(messages(page).first).to_contain_text("was cancelled")
    rename(page, "tree", "oak")
    press(page, "Delete warrior")
    expect(cards(page)).to_have_count(1)
    page.reload()
    gate.set()
    expect(messages(page)).to_contain_text(["Learnt “star”", "Learnt “oak”", "Deleted “warrior”"])
    undo(page, "Deleted “warrior”")
    assert library.poses == {"oak": 2, "warrior": 1, "star": 1}


def test_cancelled_teaching_leaves_nothing(page, library, services, gate, tmp_path):
    teach(page, "star", save(picture("star"), tmp_path / "star.jpg"))
    expect(page.locator(".job small")).to_have_text("0%")
    press(page, "Cancel: Teaching “star”")
    expect(page.locator(".job small")).to_have_text("cancelling")
    gate.set()
    expect(messages(page)).to_have_text(["Teaching “star” was cancelled. Nothing was changed."])
    assert (list(library.poses), list(services.scratch.iterdir())) == (["tree", "warrior"], [])


def test_a_folder_teaches_its_subfolders_or_else_itself(page, library, tmp_path):
    for path in ("star/a.jpg", "Triangle/deep/a.jpg"):
        save(picture(path.partition("/")[0].lower()), tmp_path / "mine" / path)
    save(picture("tree"), tmp_path / "mine" / "cover.jpg")
    upload(page, "Teach from a folder", tmp_path / "mine")
    expect(messages(page)).to_have_text(["Learnt 2 poses from 2 examples."])
    assert left_out(page) == {"mine/cover.jpg": "not in a pose's subfolder"}
    assert library.poses.keys() == {"tree", "warrior", "star", "Triangle"}
    undo(page, "Learnt 2 poses")

    forms.write(tmp_path / "oak", forms.same() | forms.broken() | forms.LITTER)
    upload(page, "Teach from a folder", tmp_path / "oak")
    expect(messages(page).first).to_contain_text(f"Learnt “oak” from {len(forms.same())} examples")
    assert left_out(page).keys() == {f"oak/{name}" for name in [*forms.broken(), "LICENSE"]}


def test_a_double_click_acts_once(page, library, shots):
    library.add("warrior", [shots["star"], shots["triangle"]])
    pictures = expect(page.locator("#gallery img"))
    pictures.to_have_count(4)
    for button, left in (("Delete example 2 of warrior", 3), ("Delete tree", 2), ("Undo", 3)):
        press(page, button)
        pictures.to_have_count(left)
        finish_double_click(page)
        assert sum(library.poses.values()) == left


def test_the_focus_never_lands_on_a_whole_poses_delete(page, library, shots):
    library.add("tree", [shots["star"]])
    page.get_by_label("Delete example 2 of tree").press("Enter")
    expect(page.get_by_label("Delete example 2 of tree")).to_have_count(0)
    last = page.get_by_label("Delete example 1 of tree")
    expect(last).to_be_focused()
    expect(last).to_be_enabled()
    page.keyboard.press("Enter")
    expect(page.locator("[data-pose=warrior]")).to_be_focused()


def test_one_history_serves_two_browser_tabs(page, library, shared):
    (other := page.context.new_page()).goto(shared.url)
    press(page, "Copy Cobra to my poses")
    expect(cards(page)).to_have_count(3)
    page.get_by_label("Name of warrior").fill("half typed")
    tab(other, "History")
    undo(other, "Learnt “Cobra”")
    expect(cards(page)).to_have_count(2)
    expect(page.get_by_label("Name of warrior")).to_have_value("half typed")


def test_a_card_that_is_out_of_date_changes_nothing(page, library):
    page.route("**/fsct/activity*", lambda route: route.abort())  # so that it stays out of date
    page.route("**/fsct/poses?*", lambda route: route.abort())
    library.rename("tree", "oak")
    library.rename("warrior", "tree")
    with page.expect_response("**/poses/delete") as reply:
        press(page, "Delete tree")
    assert "changed elsewhere" in reply.value.json()["error"]
    assert list(library.poses) == ["oak", "tree"]


def test_a_merge_says_what_it_did_and_shows_restored_photos(page, library, tmp_path):
    download(page, "Back up", tmp_path / "bare.db")
    page.get_by_label("Put photos in the backup").check()
    download(page, "Back up", tmp_path / "full.db")
    press(page, "Delete tree")
    upload(page, "Merge a backup", tmp_path / "bare.db")
    expect(messages(page)).to_have_text(["Merged bare.db. Added 1 example."])
    image = expect(page.get_by_alt_text("Example 1 of tree"))
    image.not_to_have_js_property("naturalWidth", 0)
    image.not_to_have_js_property("naturalWidth", 512)  # a drawing
    upload(page, "Merge a backup", tmp_path / "full.db")
    expect(messages(page)).to_have_text(["Merged full.db. Restored 1 photo."])
    image.to_have_js_property("naturalWidth", 512)
    undo(page, "Merged full.db")
    assert library.examples("tree")[0].picture is None
    assert library.examples("warrior")[0].picture
