from tests.browser.accessibility import assert_accessible

SLIP_MS = 350


class Player:
    """A participant at the keyboard."""

    def __init__(self, page):
        self.page = page

    def wait(self, phase="playing"):
        self.page.locator(f"#game[data-phase={phase}]").wait_for()

    def start(self):
        self.page.get_by_role("button", name="Start").click()
        self.wait()
        return self

    def enhance(self, times=1):
        for _ in range(times):
            self.page.keyboard.press("Space")
            self.wait()

    def answer(self, text):
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")
        self.wait("feedback")

    def carry_on(self):
        self.page.wait_for_timeout(SLIP_MS)
        self.page.keyboard.press("Space")

    def frame(self):
        return self.page.evaluate("document.getElementById('frame').toDataURL()")

    def check_accessibility(self):
        assert_accessible(self.page)
