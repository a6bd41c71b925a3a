"""What the page's tests share."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE, DESK = {"width": 360, "height": 720}, {"width": 1280, "height": 720}


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def toast(page):
    return page.locator(".toast:not(:empty)")


def settle(page):
    """Wait until all that the page has asked for is shown."""
    expect(page.locator("main")).to_be_visible()
    expect(page.locator("[aria-busy=true], [aria-disabled=true]")).to_have_count(0)


def tab_to(page, control):
    """Reach a control by the Tab key alone."""
    expect(control).to_be_visible()
    for _ in range(300):
        if control.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {control}")


def titles(served, **asked):
    return [hit["title"] for hit in served.client.get("/search", params=asked).json()["hits"]]


def rules(served):
    return served.client.get("/vocabulary/rules").json()["rules"]


def assert_accessible(page):
    """Wide and on a phone, in light and dark: nothing overflows, and axe-core finds nothing serious."""
    settle(page)
    for size, scheme in ((DESK, "light"), (PHONE, "dark"), (PHONE, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        overflowing = """[...document.querySelectorAll("html, dialog .body, .sheet")]
            .filter((element) => element.scrollWidth > element.clientWidth).length"""
        assert not page.evaluate(overflowing), size
        found = Axe().run(page).response["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert not serious, [(size, scheme, one["id"], one["nodes"][0]["html"]) for one in serious]
