from axe_playwright_python.sync_playwright import Axe

# Every rule that axe runs unasked, which includes its best practices, and WCAG 2.2's size of targets.
OPTIONS = {"rules": {"target-size": {"enabled": True}}, "resultTypes": ["violations"], "preload": False}


def violations(page):
    found = Axe().run(page, options=OPTIONS).response["violations"]
    return [f"{rule['id']}: {node['html'][:150]}" for rule in found for node in rule["nodes"]]


def assert_accessible(page):
    found = violations(page)
    assert not found, "\n".join(found)
