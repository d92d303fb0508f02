"""Using the app in a real Chromium, as a person would."""

import re

from playwright.sync_api import expect

from tests.support import program
from tools import browser
from tools.browser import hosting as hosting
from tools.browser import press as press

expect.set_options(timeout=30_000)
NASTY = '<img src=x onerror="throw 1"> ${7*7} {{x}} ../é'
LISTEN = """
window.heard = [];
speechSynthesis.getVoices = () => [
  {lang: "en", name: "remote"}, {lang: "en", name: "local", localService: true}];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.speak = ({text, voice}) => text && heard.push(`${voice.name}: ${text}`);
if (navigator.wakeLock) navigator.wakeLock.request = async () => {
  window.awake = true; return {release() { window.awake = false; }}; };
"""


def launch(*arguments, **options):
    program(*browser.CHROMIUM)  # which skips the test without one
    return browser.launch(*arguments, **options)


def label(page):
    return expect(page.locator("#live-label"))


def capture(page, name):
    page.get_by_label("Pose name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#live-notice")).to_contain_text(f"Learnt “{name}”")


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def upload(page, button, *paths):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(paths)


def download(page, button, path):
    with page.expect_download() as arrival:
        press(page, button)
    arrival.value.save_as(path)
    return arrival.value.suggested_filename


def messages(page):
    """Those in view in the activity bar, the newest first."""
    return page.locator("#messages .message p")


def undo(page, text):
    """Press the Undo beside the message that starts with `text`."""
    message = page.locator(".message").filter(has_text=re.compile(rf"^\s*{re.escape(text)}"))
    message.get_by_role("button", name="Undo").click()
    expect(messages(page).first).to_contain_text(f"Undone: {text}")


def finish_double_click(page):
    """The second half of the last click, once the page has moved and its buttons work again."""
    disabled = expect(page.locator("[data-removes][aria-disabled]"))
    disabled.to_have_count(0)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    disabled.to_have_count(0)  # by which an action that it started has ended
