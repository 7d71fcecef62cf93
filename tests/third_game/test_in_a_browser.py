"""A game with no pictures, by clicks in real Chromium."""

import pytest
from playwright.sync_api import expect

from play.browsing import browser, page, pages, press  # noqa: F401 (fixtures)
from play.test_browser import address  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("installed")]


def test_it_is_played_to_the_end_and_its_replay_opens(installed, address, page):  # noqa: F811
    page.goto(address)
    page.evaluate("localStorage.setItem('pace', 0)")
    page.reload()
    for name, first_opponent in (("Thief", "random"), ("Wolf", "easy"), ("Thief", "random")):
        page.locator(".game", has=page.get_by_text(name, exact=True)).click()
        expect(page.locator("[name=against]")).to_have_value(first_opponent)
    page.click("#deal")
    expect(page.locator("#sheet[open]")).to_contain_text("stolen a coin", timeout=180_000)
    press(page, "#close")
    for verb in ("search", "accuse"):
        page.wait_for_selector(f"#panel [data-action^={verb}]")
        press(page, page.locator(".seat.target").first)
    page.wait_for_selector("#again:visible")
    expect(page.locator("#problem")).to_be_hidden()
    page.goto(page.get_by_text("Watch the replay").evaluate("link => link.href"))
    page.click("#forward")
    expect(page.locator("#log")).to_contain_text("Player 0 searches")
