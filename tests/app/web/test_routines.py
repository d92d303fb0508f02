"""The Routines tab, in Chromium."""

import pytest
from playwright.sync_api import expect

from fsct.coaching.routines.routine import Step
from tests.app.web.harness import download, finish_double_click, messages, press, tab, undo, upload


@pytest.fixture
def page(page):
    tab(page, "Routines")
    return page


@pytest.fixture
def routines(services):
    return services.studio.routines


def add(page, pose, seconds="20"):
    form = page.get_by_role("form", name="New step")
    form.get_by_label("Pose").fill(pose)
    form.get_by_label("Seconds").fill(seconds)
    press(page, "Add step")


def build(page, name, *poses):
    page.get_by_label("Name of the routine").fill(name)
    for number, pose in enumerate(poses, 1):
        add(page, pose)
        expect(page.locator(".step")).to_have_count(number)


def save(page, name):
    press(page, "Save routine")
    expect(messages(page).first).to_have_text(f"Saved “{name}”.")


def test_a_draft_outlives_the_list_other_tabs_and_a_reload(page):
    build(page, "Morning", "tree", "Rest")
    chooser, steps = page.get_by_label("Routine to edit"), expect(page.locator(".step"))
    chooser.click()
    page.keyboard.press("Escape")
    chooser.press("Tab")
    chooser.select_option(label="Beginner flow")
    expect(page.get_by_label("Name of the routine")).to_have_value("Beginner flow")
    tab(page, "Poses")
    page.reload()
    tab(page, "Routines")
    chooser.select_option(label="Morning (not saved)")
    steps.to_have_count(2)
    press(page, "Discard changes")
    steps.to_have_count(0)
    page.locator("#offer button").click()
    steps.to_have_count(2)
    expect(page.get_by_label("Name of the routine")).to_have_value("Morning")


def test_steps_are_checked_when_added_and_edited_in_place(page, routines):
    note = expect(page.locator("#problem"))
    add(page, "Flamingo")
    note.to_contain_text("“Flamingo” has not been taught")
    add(page, "Chair", "")
    note.to_contain_text("Enter how long to hold “Chair”, from 1 to 3600 seconds.")
    build(page, "Morning", "TREE", "Chair")
    page.get_by_label("Pose of step 2").fill("Flamingo")
    page.keyboard.press("Tab")
    expect(page.locator(".step .problem")).to_contain_text("has not been taught")
    expect(page.get_by_label("Side of step 2")).to_be_focused()
    press(page, "Save routine")
    expect(page.locator("#problem")).to_contain_text("Step 2: “Flamingo”")
    page.get_by_label("Step 2 is timed only").check()
    page.get_by_label("Side of step 1").select_option("left")
    page.get_by_label("Seconds of step 1").fill("45")
    save(page, "Morning")
    expected = [Step("tree", 45, "left"), Step("Flamingo", 20, timed=True)]
    assert routines.find("Morning").steps == expected


def test_a_double_click_removes_one_step_which_can_be_put_back(page, routines):
    build(page, "Morning", "tree", "warrior", "Chair")
    press(page, "Remove step 1")
    finish_double_click(page)
    expect(page.locator(".step")).to_have_count(2)
    expect(page.get_by_label("Remove step 1")).to_be_focused()
    page.locator("#offer button").click()
    expect(page.locator(".step")).to_have_count(3)
    save(page, "Morning")
    assert [step.pose for step in routines.find("Morning").steps] == ["tree", "warrior", "Chair"]


def test_a_routine_built_after_a_delete_has_its_own_id(page, routines, tmp_path):
    build(page, "Morning", "tree")
    download(page, "Save and export", tmp_path / "morning.json")
    first = routines.find("Morning").id
    press(page, "Delete routine")
    expect(page.locator(".step")).to_have_count(0)
    finish_double_click(page)
    build(page, "Evening", "warrior")
    save(page, "Evening")
    assert routines.find("Evening").id != first

    upload(page, "Import a routine", tmp_path / "morning.json")
    expect(page.get_by_label("Name of the routine")).to_have_value("Morning")
    undo(page, "Imported “Morning”")
    page.get_by_role("button", name="Show all").click()
    undo(page, "Deleted the routine “Morning”")
    assert list(routines.names().values()) == ["Evening", "Morning", "Beginner flow"]
