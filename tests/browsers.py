"""Chromium and Firefox behind the few calls that playing a game needs. Clicks and keys are real ones."""

from contextlib import contextmanager

from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from playwright.sync_api import sync_playwright

from conftest import program


@contextmanager
def chromium():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--no-sandbox"])


class Chromium:
    def __init__(self, page):
        self.open, self.evaluate, self.press = page.goto, page.evaluate, page.keyboard.press
        self.tap, self.double_click = page.click, page.dblclick


class Firefox:
    def __init__(self, session):
        self.session, self.open = session, session.navigate

    def evaluate(self, function, argument=None):
        return self.session.execute_script(f"return ({function})(arguments[0])", [argument], sandbox=None)

    def tap(self, selector):
        self.session.find_element("css selector", selector).click()

    def double_click(self, selector):
        element = self.session.find_element("css selector", selector)
        self.session.execute_script("arguments[0].scrollIntoView({block: 'center'})", [element])
        self.session.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).click(
            element
        ).click().perform()

    def press(self, key):
        code = getattr(Keys, key.upper())
        self.session.actions.sequence("key", "keyboard").key_down(code).key_up(code).perform()


@contextmanager
def driver(name, folder):
    if name == "chromium":
        with chromium() as browser:
            yield Chromium(browser.new_page(viewport={"width": 390, "height": 800}))
        return
    # Port 0 lets Firefox pick a free one.
    session = Marionette(
        bin=program("firefox-esr"), port=0, headless=True, workspace=str(folder), gecko_log="-"
    )
    try:
        session.start_session()
        yield Firefox(session)
    finally:
        session.cleanup()
