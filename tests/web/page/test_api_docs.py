"""/docs, whose examples are tried as they stand."""

import pytest
from playwright.sync_api import expect


def execute(page, method, path):
    """The status and the text that Swagger UI shows."""
    block = page.locator(f".opblock-{method}", has=page.locator(f"[data-path='{path}']"))
    block.locator(".opblock-summary-control").click()
    block.get_by_role("button", name="Try it out").click()
    block.get_by_role("button", name="Execute").click()
    answer = block.locator(".live-responses-table tbody .response-col_status")
    expect(answer).to_be_visible()
    shown = answer.inner_text()
    block.locator(".opblock-summary-control").click()
    return shown


@pytest.mark.parametrize(
    ("method", "paths"),
    [
        ("get", ["/healthz", "/search", "/compare", "/suggest", "/documents/{id}", "/tags/{slug}"]),
        ("post", ["/keyphrases", "/rerank", "/enrich", "/classify", "/vocabulary/assign", "/vocabulary/pin"]),
    ],
)
def test_the_examples_work_offline(page, site, method, paths):
    page.goto(f"{site.url}/docs")
    assert {path: execute(page, method, path) for path in paths} == dict.fromkeys(paths, "200")


def test_errors_are_documented(page, site):
    page.goto(f"{site.url}/docs")
    assert execute(page, "get", "/jobs/{id}") == "404"
