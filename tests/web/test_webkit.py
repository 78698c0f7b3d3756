"""A lesson in Safari's engine. Playwright cannot drive Debian's build, so it has its own test."""

import os
import subprocess

import pytest
from selenium.webdriver import WebKitGTK, WebKitGTKOptions, WebKitGTKService
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.browser import ASKED, PATIENCE_MS, answer
from tests.support.programs import need

pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium's own
OUT_OF_SIGHT = """return [...document.querySelectorAll(arguments[0])].map((each) => {
  const { left, top, right, bottom, width } = each.getBoundingClientRect();
  return width < 20 || left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
})"""


@pytest.fixture
def webkit():
    driver = need("WebKitWebDriver", "webkit2gtk-driver")
    command = [need("Xvfb", "xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = WebKitGTKService(driver, env=os.environ | display)
            with WebKitGTK(WebKitGTKOptions(), service) as browser:
                yield browser
        finally:
            screen.terminate()


def test_playing_projecting_and_practising(site, webkit):
    def until(script, *arguments):
        waiting = WebDriverWait(webkit, PATIENCE_MS / 1000, 0.1)
        return waiting.until(lambda _: webkit.execute_script(script, *arguments), str(arguments))

    def sees(text):
        until("return document.querySelector('main').textContent.includes(arguments[0])", text)

    def press(name):
        buttons = "[...document.querySelectorAll('button:enabled')]"
        until(f"return {buttons}.find((b) => b.textContent.includes(arguments[0]))", name).click()

    room, others = site.room("ebert", ["Ada", "Bo"])
    webkit.get(f"{site.url}#{room.code}")
    until("return document.querySelector('input')").send_keys("me")
    press("Join")
    sees("You’re in, me")
    room.order("arrange")
    room.order("deal", hats=[0, 0, 1])
    sees(ASKED)
    assert webkit.execute_script(OUT_OF_SIGHT, ".seat, .call") == [False] * 6
    for other in others:
        answer(other, None)
    press("blue")
    sees("Won: you were right")
    webkit.refresh()
    press("Replay")
    sees("The hats go on")

    webkit.get(f"{site.url}#projector/{room.code}")
    sees("Won: me was right")
    assert webkit.execute_script(OUT_OF_SIGHT, ".seat, .qr") == [False] * 4

    webkit.get(f"{site.url}#practise/rainbow")
    for name in "Start", "I’m ready", "Hint", "red":
        press(name)
    sees("of 1 round")
