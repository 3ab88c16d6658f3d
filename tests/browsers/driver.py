"""Mouse and keyboard operations on a page of the book, through WebDriver."""

import contextlib
import time

import psutil
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.page.cells import EDITOR_TEXT_SCRIPT

TIMEOUT_SECONDS = 120  # generous, for a loaded machine
RECORD_ERRORS_SCRIPT = """window.errors = [];
addEventListener("error", event => errors.push(event.message));
addEventListener("unhandledrejection", event => errors.push(String(event.reason)));"""


class PageDriver:
    def __init__(self, driver, base_url, download_directory):
        self.driver, self.base_url, self.download_directory = driver, base_url, download_directory

    def visit(self, page_name):
        self.driver.get(f"{self.base_url}book/{page_name}.html")
        self.driver.execute_script(RECORD_ERRORS_SCRIPT)

    def pop_errors(self):
        return self.driver.execute_script("return window.errors?.splice(0) ?? []")

    def wait_until(self, condition):
        return WebDriverWait(self.driver, TIMEOUT_SECONDS, 0.05).until(lambda _: condition())

    def find_all(self, selector, parent=None):
        return self.wait_until(
            lambda: (parent or self.driver).find_elements(By.CSS_SELECTOR, selector)
        )

    def find(self, selector, parent=None):
        return self.find_all(selector, parent)[0]

    def wait_for_text(self, element, text):
        self.wait_until(lambda: text in element.get_property("textContent"))

    def wait_for_result(self, element):
        self.wait_until(lambda: element.get_attribute("aria-busy") == "false")
        return element.get_attribute("data-result")

    def click(self, element):
        scroll_script = "arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})"
        self.driver.execute_script(scroll_script, element)
        element.click()

    def click_button(self, parent, label):
        xpath = f".//button[normalize-space()='{label}'][not(@hidden)]"
        self.click(self.wait_until(lambda: parent.find_elements(By.XPATH, xpath))[0])

    def send_keys(self, *keys, modifier=None):
        chain = ActionChains(self.driver, duration=0)
        if modifier:
            chain.key_down(modifier).send_keys(*keys).key_up(modifier).perform()
        else:
            chain.send_keys(*keys).perform()

    def set_editor_text(self, cell, text):
        """Replace a cell's text, key by key."""
        self.click(self.find("[role=textbox]", cell))
        self.send_keys("a", modifier=Keys.CONTROL)
        for index, line in enumerate(text.split("\n")):
            if index:
                self.send_keys(Keys.RETURN)
                self.send_keys(Keys.HOME, modifier=Keys.SHIFT)  # select the automatic indentation
            self.send_keys(line)
        assert self.get_editor_text(cell) == text

    def get_editor_text(self, cell):
        self.find(".cm-line", cell)
        return self.driver.execute_script(f"return ({EDITOR_TEXT_SCRIPT})(arguments[0])", cell)

    def measure_cpu_usage(self):
        """Return the CPU seconds that the browser's processes use during one second."""

        def get_cpu_seconds():
            seconds_by_pid = {}
            for process in psutil.Process(self.driver.service.process.pid).children(recursive=True):
                with contextlib.suppress(psutil.NoSuchProcess):
                    seconds_by_pid[process.pid] = sum(process.cpu_times()[:2])
            return seconds_by_pid

        before = get_cpu_seconds()
        time.sleep(1)
        return sum(after - before.get(pid, 0) for pid, after in get_cpu_seconds().items())
