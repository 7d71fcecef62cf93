"""Whole games by clicks in real Chromium. `CRYWOLF_SCREENSHOTS=DIR` keeps pictures of them."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fastapi.encoders import jsonable_encoder
from playwright.sync_api import expect, sync_playwright

from crywolf_core.presentation.showing import seat_scene
from crywolf_core.replay import Replay

pytestmark = pytest.mark.slow
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
SEED = 2**62  # so long that it cannot turn up in a response by chance
PATIENCE = 180_000  # milliseconds; the server may have to compile
YOUR_MOVE = "#panel [data-action], #again:visible, #sheet[open]"
FIELDS = {"seat", "against", "decision", "frames", "scene", "choices", "log", "is_over", "has_won"}


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "crywolf", "serve", "--port", "0", "--seed", str(SEED)]
    with subprocess.Popen(
        [*command, "--hint", "bayes"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(
            executable_path=found, args=["--disable-background-networking"]
        )


@pytest.fixture
def page(browser, address):
    page, faults = browser.new_page(viewport=DESKTOP), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
    yield page
    page.close()
    assert not faults


def shoot(page, name):
    if folder := os.environ.get("CRYWOLF_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")


def sit_down(page, address, game, hourglass="0"):
    page.goto(address)
    page.evaluate("localStorage.setItem('pace', 0)")
    page.reload()
    page.locator(".game", has=page.get_by_text(game.title(), exact=True)).click()
    page.select_option("[name=against]", "bayes")
    page.select_option("[name=hourglass]", hourglass)
    shoot(page, "setup")
    page.click("#deal")
    page.wait_for_selector("#sheet[open]")
    expect(page.locator("#sheet")).to_contain_text(f"How to play {game.title()}")
    page.click("#close")
    page.wait_for_selector(YOUR_MOVE)


def click_a_move(page, dice):
    def any_of(selector):
        found = page.locator(selector)
        return found.nth(dice.randrange(found.count()))

    if not page.locator(".seat.target").count():
        button = any_of("#panel [data-action]")
        is_aimed = "{}" in button.get_attribute("data-action")
        button.click()
        if not is_aimed:
            return
    any_of(".seat.target").click()


def check_for_secrets(bodies, replay):
    """Each scene must be that of a world imagined from the seat's view, not only the true one."""
    seat = replay.players.index("person")
    views = [state.view(seat) for state in replay.states()]
    imagined = [jsonable_encoder(seat_scene(view.sample(0).view(seat))) for view in views[:-1]]
    story = " ".join(replay.text(seat).replace("_", " ").split())
    early = [body for body in bodies if body.get("is_over") is False]
    assert early
    for body in early:
        assert set(body) - {"handbook"} == FIELDS
        assert str(replay.seed) not in json.dumps(body)
        assert story.startswith(" ".join(body["log"]))
        for scene in [body["scene"], *(frame["scene"] for frame in body["frames"])]:
            assert scene in imagined
            others = [place for place in scene["places"] if place["seat"] != seat]
            assert not any(card["is_secret"] for place in others for card in place["cards"])
            assert not any(place["hand"] for place in others)
            assert not (scene["is_night"] and any(place["has_turn"] for place in others))


@pytest.mark.parametrize(("game", "viewport"), [("wolf", PHONE), ("salem", DESKTOP)])
def test_a_whole_game_by_clicks(page, address, game, viewport):
    bodies, dice = [], random.Random(1)
    page.set_viewport_size(viewport)
    page.on("response", lambda got: "/api/games/" in got.url and bodies.append(got))
    sit_down(page, address, game)
    while not page.locator("#again").is_visible():
        if page.locator("#sheet[open]").count():
            shoot(page, f"{game}-round")
            page.click("#close")
        else:
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            shoot(page, f"{game}-{min(len(bodies), 6)}")
            click_a_move(page, dice)
        page.wait_for_selector(YOUR_MOVE)
    expect(page.locator("#sheet")).to_contain_text("won")
    shoot(page, f"{game}-end")
    page.click("#close")
    expect(page.locator(".mini.back")).to_have_count(0)
    with page.expect_download() as download:
        page.click("#replay-file")
    replay = Replay.from_document(json.loads(download.value.path().read_text()))
    check_for_secrets([got.json() for got in bodies if "replay" not in got.url], replay)

    page.goto(address + page.get_attribute("#replay-page", "href"))
    page.click("#forward")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#move")).to_contain_text(f"2 of {len(replay.moves)}")
    expect(page.locator("#charts svg")).to_have_count(replay.game.num_seats)
    page.locator("#charts svg").first.click()
    expect(page.locator("#now .own")).to_have_count(page.locator("#now .exact").count())
    shoot(page, f"{game}-replay")


def test_the_keyboard_a_reload_the_hint_and_the_hourglass(page, address):
    page.clock.install()
    sit_down(page, address, "wolf", hourglass="60")
    own_moves = page.locator("#log li", has_text=re.compile("^You (look|ask)"))
    for key in ("Tab", "Enter", "Enter"):  # from the prompt to a card, and then a seat
        page.keyboard.press(key)
    page.wait_for_selector(YOUR_MOVE)
    expect(own_moves).to_have_count(1)
    story = page.inner_text("#log")
    page.reload()
    page.wait_for_selector(YOUR_MOVE)
    assert page.inner_text("#log") == story
    page.click("#hint")
    page.wait_for_selector(".advice")
    shoot(page, "hint")
    page.click("#close")
    with page.expect_request("**/moves") as sent:
        page.clock.run_for(61_000)
    assert sent.value.post_data_json == {"decision": 1, "action": None}
