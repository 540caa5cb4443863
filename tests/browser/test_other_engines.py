"""A whole session in Firefox and in WebKit, Safari's engine. Playwright drives only its own builds of them."""

import os
import shutil
import subprocess
from itertools import groupby
from statistics import pstdev

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from experiments.models import Action, Session, Trial
from tests.browser.test_exposure import WATCH, brief_study
from tests.factories import make_study
from tests.services import missing


def program(name, remedy):
    return shutil.which(name) or missing(name, remedy)


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "apt install firefox-esr")
    options.add_argument("-headless")
    service = webdriver.FirefoxService(program("geckodriver", "micromamba install -c conda-forge geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        yield driver


@pytest.fixture
def webkit():
    """It has no headless mode, so it gets a screen in memory."""
    path = program("WebKitWebDriver", "apt install webkit2gtk-driver")
    command = [program("Xvfb", "apt install xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            service = webdriver.WebKitGTKService(
                path, env=os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}"}
            )
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


class Visitor:
    def __init__(self, driver):
        self.driver = driver
        self.until = WebDriverWait(driver, 60, 0.05, [StaleElementReferenceException]).until

    def see(self, selector):
        return self.until(
            lambda d: next((e for e in d.find_elements(By.CSS_SELECTOR, selector) if e.is_displayed()), None)
        )

    def press(self, keys):
        ActionChains(self.driver).send_keys(keys).perform()

    def reach_step(self, step):
        self.until(lambda d: len(d.find_elements(By.CSS_SELECTOR, "[data-phase=playing] .taken")) == step)
        self.see("[data-phase=playing]")

    def carry_on(self):
        self.see("[data-phase=feedback]")
        ActionChains(self.driver).pause(0.35).send_keys(" ").perform()


@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium's own WebKit driver does
@pytest.mark.parametrize("engine", ["firefox", "webkit"])
def test_a_whole_session(request, live_server, engine):
    texts = {"consent_text": "May we?", "questions": [{"text": "Anything else?", "options": []}]}
    study = make_study(platform="prolific", exit_completed="C0DE", trials_per_person=2, reductions=["crop"], **texts)
    driver = request.getfixturevalue(engine)
    driver.set_window_size(1300, 900)
    driver.get(f"{live_server.url}/join/{study.link}/")
    visitor = Visitor(driver)
    visitor.see("#platform-id").send_keys("p1", Keys.ENTER)
    visitor.see("#welcome [value=playing]").click()
    visitor.see("#start").click()

    # By keyboard, with a reload on the way.
    for step in range(2):
        visitor.reach_step(step)
        visitor.press(" ")
    visitor.reach_step(2)
    frame = driver.execute_script("return frame.toDataURL()")
    driver.refresh()
    visitor.reach_step(2)
    assert driver.execute_script("return frame.toDataURL()") == frame
    assert driver.execute_script("return frame.getContext('2d').getImageData(0, 0, 1, 1).data[3]") == 255
    visitor.press(Trial.objects.get().cell.label + Keys.ENTER)
    visitor.carry_on()

    # By mouse.
    visitor.reach_step(0)
    visitor.see("[data-move]").click()
    visitor.reach_step(1)
    visitor.see(".final label").click()
    visitor.see("#confirm").click()
    visitor.carry_on()

    visitor.see("#questions textarea").send_keys("No")
    visitor.see("#questions button").click()
    assert visitor.see("#code").text == "C0DE"
    assert Session.objects.values_list("platform_id", "status", "answers").get() == ("p1", "completed", ["No"])
    assert list(Trial.objects.order_by("position").values_list("outcome", "step")) == [("right", 2), ("gave_up", 1)]
    assert set(Action.objects.values_list("display_size", flat=True)) == {512}


@pytest.mark.filterwarnings("ignore:setting remote_server_addr")
@pytest.mark.parametrize("engine", ["firefox", "webkit"])
def test_a_brief_picture_and_its_mask(request, live_server, engine):
    study, driver = brief_study(feedback=False), request.getfixturevalue(engine)
    driver.set_window_size(1300, 900)
    driver.get(f"{live_server.url}/join/{study.link}/")
    visitor = Visitor(driver)
    visitor.see("#welcome [value=playing]").click()
    visitor.until(lambda d: "Ready?" in visitor.see("#missed").text)
    driver.execute_script(WATCH)
    ActionChains(driver).pause(0.35).send_keys(" ").perform()
    visitor.see("[data-phase=playing]")
    visitor.until(lambda d: d.execute_script("return paints.at(-1)[1]") == "grey")
    runs = [(what, next(own)[0]) for what, own in groupby(driver.execute_script("return paints"), lambda p: p[1])]
    assert [what for what, _ in runs] == ["grey", "frame", "mask", "grey"]
    assert driver.execute_script("return frame.width") == 1
    greys = driver.execute_script("return [...mask.getContext('2d').getImageData(0, 0, 256, 256).data]")[::4]
    assert pstdev(greys) == pytest.approx(55, abs=5)

    driver.refresh()  # which buys no second look, and does not cost the answer
    visitor.until(lambda d: "Ready?" in visitor.see("#missed").text)
    driver.execute_script(WATCH)
    ActionChains(driver).pause(0.35).send_keys(" ").perform()
    visitor.see("[data-phase=playing]")
    assert driver.execute_script("return paints.every((paint) => paint[1] === 'grey')")
    visitor.press("lion" + Keys.ENTER)
    trial = visitor.until(lambda d: Trial.objects.filter(answer="lion").first())
    assert trial.shown_ms == pytest.approx(runs[2][1] - runs[1][1], abs=1.1)  # these two round their clocks to 1 ms
    assert trial.shown_ms > 200 - trial.display_frame_ms
    assert trial.missed_exposure == (abs(trial.shown_ms - 200) > min(trial.display_frame_ms, 34))
