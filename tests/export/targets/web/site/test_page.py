"""The exported site in Chromium, served by Python's plain HTTP server from a sub-path."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect

import fsct
from fsct.bundle import checks
from fsct.coaching.routines.routine import Routine, Step
from fsct.system.resources import asset
from fsct_export import pipeline
from fsct_export.options import Options
from tests.app.web.harness import NASTY, capture, hosting, label, press
from tests.support import STRANGER, program


@pytest.fixture(scope="module")
def site(taught, shots, tmp_path_factory):
    program("npm")
    folder = tmp_path_factory.mktemp("site")
    steps = [Step("star", 1, "left"), Step("rest", 1, timed=True)]
    Routine("Mine", steps, {"star": [shots["star"].body]}).write(folder / "mine.json")
    options = Options("web", library=taught, routines=(str(folder / "mine.json"),))
    pipeline.export(asset("bundle"), folder / "yoga", options)
    return folder / "yoga"


def notice(page):
    return expect(page.locator("#live-notice"))


def test_it_names_times_and_draws_a_pose_and_then_works_offline(visit, site):
    with hosting(site) as server:
        page = visit(server, ("tree", 0.1), person=STRANGER)
        press(page, "Start camera")
        label(page).to_have_text("tree")
        expect(page.locator("#live-timer")).to_have_text("0:02")
        ink = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
        assert page.locator("canvas").evaluate(ink)
        expect(page.get_by_text("now works offline")).to_be_visible()
        tools = page.context.new_cdp_session(page)
        problems = tools.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {problem["errorId"] for problem in problems} <= {"in-incognito"}
    page.goto(server.url + "?from=home")
    press(page, "Start camera")
    label(page).to_have_text("tree")


def test_a_taught_pose_outlasts_the_visit_and_the_model(visit, site, image_bundle, tmp_path):
    folder = shutil.copytree(site, tmp_path / "yoga")
    with hosting(folder) as server:
        page = visit(server, ("star", 0.1))
        capture(page, NASTY)
        label(page).to_have_text(NASTY)
        expect(page.get_by_text("now works offline")).to_be_visible()

        pipeline.export(
            image_bundle, folder, Options("web", web_runtime=site / "ort", replace=True)
        )
        page.reload()
        expect(page.locator("#given")).to_be_hidden()  # the new release has no poses of its own
        expect(page.locator("#own span")).to_have_text(NASTY)
        expect(page.locator("#routines")).to_be_hidden()
        press(page, "Start camera")
        label(page).to_have_text(NASTY)

        page.on("dialog", lambda dialog: dialog.accept())
        press(page, f"Delete {NASTY}")
        label(page).to_have_text("No pose I know")


def test_a_name_in_another_letter_case_teaches_the_same_pose(visit, site):
    with hosting(site) as server:
        page = visit(server, ("tree", 0.1))
        page.get_by_label("Pose name").fill("TREE")
        press(page, "Capture")
        expect(page.locator("#own span")).to_have_text("tree")


def test_it_leads_a_shared_routine_by_voice(visit, site, tmp_path):
    with hosting(site) as server:
        page = visit(server, ("star", 0.1), person=STRANGER)
        expect(page.get_by_label("Routine", exact=True)).to_contain_text("MineBeginner flow")
        press(page, "Start routine")
        notice(page).to_contain_text("Well done")
        assert page.evaluate("heard")[:2] == [
            "local: star, left side. 1 seconds.",
            "local: rest. 1 seconds.",
        ]
        document = json.loads((site.parent / "mine.json").read_bytes())
        for change, message in [
            ({"poses": {}}, "no example of star"),
            ({"steps": None}, "it is damaged, or another kind of file"),
            ({"steps": [{"pose": "STAR", "seconds": 1}]}, "Opened Mine"),
        ]:
            (tmp_path / "a.json").write_text(json.dumps(document | change), "utf-8-sig")
            page.get_by_label("Or open a routine file").set_input_files(tmp_path / "a.json")
            notice(page).to_contain_text(message)


def test_plain_http_says_why_there_is_no_camera(visit, site):
    with hosting(site, "phone.test") as server:
        page = visit(server, flags=["--host-resolver-rules=MAP phone.test 127.0.0.1"])
        notice(page).to_contain_text("only to HTTPS pages")


@pytest.mark.parametrize("fault", ["belongs to another model", "is off by"])
def test_it_refuses_to_answer_differently(visit, site, tmp_path, fault):
    folder = shutil.copytree(site, tmp_path / "yoga", copy_function=os.symlink)
    if fault == "is off by":
        cases = checks.read(site)
        cases[0].outputs["frame"]["landmarks"] += 3
        (folder / checks.CHECKS).unlink()
        checks.write(cases, folder)
    else:
        (folder / "poses.json").unlink()
        (folder / "poses.json").write_text('{"fingerprint": "other"}')
    with hosting(folder) as server:
        notice(visit(server)).to_contain_text(fault)


def test_a_folder_without_the_runtime_is_named(tmp_path):
    with pytest.raises(fsct.FsctError, match="should hold onnxruntime-web"):
        pipeline.export(asset("bundle"), tmp_path / "out", Options("web", web_runtime=tmp_path))
