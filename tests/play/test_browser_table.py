"""In real Chromium: no slip costs a move, a player can tell what happened, and friends can play."""
# ruff: noqa: F811 (fixtures are imported)

import re
import time

import pytest
from playwright.sync_api import expect

from crywolf_core import make_game
from crywolf_core.presentation.moderating import hourglass_move
from play.browsing import DESKTOP, PHONE, SLIP, browser, page, pages, press, shoot  # noqa: F401
from play.serving import Served
from play.tables import nightfall

pytestmark = pytest.mark.slow
SALEM = make_game("salem", num_players=5, characters=False)
BOTH_SIZES = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
# Whether the corners and the middle of each seat are on the screen, with nothing over them.
SEATS_IN_SIGHT = """() => [...document.querySelectorAll("#table .seat")].map((seat) => {
  const { left, top, width, height } = seat.getBoundingClientRect();
  const at = (part) => document.elementFromPoint(left + part * width, top + part * height);
  return [0.06, 0.5, 0.94].every((part) => seat.contains(at(part)));
})"""
NOTE_PROMPTS = """() => {
  const asking = document.querySelector(".asking");
  const text = (id) => document.getElementById(id).textContent;
  window.prompts = [];
  const note = () => prompts.push(`${text("prompt")} ${text("seconds")}`);
  new MutationObserver(note).observe(asking, { subtree: true, childList: true });
}"""


@pytest.fixture(scope="module")
def served():
    with Served(["passive"]) as served:
        yield served


@pytest.fixture(scope="module")
def address(served):
    return served.address


@pytest.fixture
def sit(served):
    def sit(page, state, seat=0, pace=0, against="heuristic", **settings):
        hosted, token = served.open(state, against, seat, **settings)
        known = f"localStorage['knows {state.game.name}'] = 'yes'; localStorage.pace = {pace}"
        page.context.add_init_script(f"if (location.host) {{ {known} }}")
        page.goto(f"{served.address}/#room={hosted.key}&token={token}")
        page.wait_for_selector("#panel [data-action]")
        return hosted

    return sit


def action(name):
    return f'#panel [data-action="{name}"]'


def own_moves(hosted, seat=0):
    return [name for mover, name in hosted.room.replay().moves if mover == seat]


def middle(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press_twice(page, selector, size, then):
    """The page has time to change in between, but the presses are stamped 0.3 seconds apart."""
    page.wait_for_timeout(SLIP)
    (x, y), start = middle(page, selector), time.time()
    devtools = page.context.new_cdp_session(page)
    for number in range(2):
        count = 1 if size is PHONE else number + 1  # a phone need not count taps
        where = {"x": x, "y": y, "button": "left", "timestamp": start + 0.3 * number}
        for kind in ("mousePressed", "mouseReleased"):
            devtools.send("Input.dispatchMouseEvent", {"type": kind, "clickCount": count, **where})
        if not number:
            page.wait_for_selector(then)


def about_to_end_a_round():
    """Wolf, where seat 0 is the last to guess, and seat 1 starts the next round."""
    state = make_game("wolf", num_players=4).new_state(1, {"start": 0})
    while "abstain" not in map(state.action_name, state.legal_actions()):
        state.apply(hourglass_move(state.view(state.current_player), 0))
    return state


@BOTH_SIZES
def test_a_double_click_makes_one_move(pages, sit, size):
    page = pages(size)
    hosted = sit(
        page, make_game("wolf", num_players=8).new_state(1, {"start": 0}), against="random"
    )
    press(page, action("look {}"))
    press(page, '.seat[data-seat="1"]')
    page.wait_for_selector(action("declare"))
    press_twice(page, action("declare"), size, action("name nobody"))
    page.wait_for_timeout(SLIP)
    assert own_moves(hosted) == ["look 1", "declare"]

    page = pages(size)
    hosted = sit(
        page, SALEM.new_state(1, nightfall(1, 2) | {"deck": ["alibi"] * 3 + ["accusation"] * 30})
    )
    press_twice(page, action("draw"), size, action("draw"))
    page.wait_for_timeout(SLIP)
    assert own_moves(hosted) == ["draw"]


def test_ones_own_seat_shows_ones_cards_and_a_fatal_move_is_asked_about(pages, sit):
    page = pages(PHONE)
    hosted = sit(page, SALEM.new_state(1, nightfall(0, 2)))
    press(page, action("draw"))
    press(page, '.seat.target[data-seat="0"]')
    expect(page.locator("#sheet")).to_contain_text(re.compile("Not a Witch.*Point at yourself"))
    shoot(page, "own-seat")
    press(page, "#close")
    press(page, '.seat.target[data-seat="3"]')
    page.wait_for_selector(action("confess witch"))
    shoot(page, "confession")
    press_twice(page, action("confess witch"), PHONE, "#confirm:enabled")
    expect(page.locator("#sheet")).to_contain_text("kills you")
    assert own_moves(hosted) == ["draw", "point 3"]
    press(page, "#confirm")
    expect(page.locator("#sheet")).to_contain_text("The town wins")
    shoot(page, "ending")
    assert own_moves(hosted)[-1] == "confess witch"


def test_the_hourglass_is_the_servers_and_says_when_it_has_moved(page, sit):
    hosted = sit(page, SALEM.new_state(1, nightfall(1, 2)), hourglass=600)
    deadline, second = hosted.room.question.deadline, page.context.new_page()
    second.clock.install()
    second.goto(page.url)
    second.wait_for_selector(action("draw"))
    second.clock.fast_forward(700_000)
    expect(second.locator("#seconds")).to_have_text("0 s")
    page.wait_for_timeout(2000)
    page.reload()
    expect(page.locator("#seconds")).to_have_text(re.compile(r"^5\d\d s"))
    assert own_moves(hosted) == [] and hosted.room.question.deadline == deadline

    page.goto("about:blank")
    sit(page, make_game("wolf").new_state(1, {"start": 0}), hourglass=3)
    expect(page.locator("#summary")).to_contain_text("the hourglass chose: Look at a card")
    shoot(page, "hourglass")


@BOTH_SIZES
def test_what_matters_is_summed_up_beside_the_prompt(pages, sit, size):
    page = pages(size)
    deck = ["conspiracy", *["accusation"] * 30, "night"]
    sit(page, SALEM.new_state(1, nightfall(1, 2) | {"deck": deck}), against="passive")
    press(page, action("draw"))
    page.wait_for_selector(action("draw"))
    expect(page.locator("#summary")).to_contain_text(re.compile("Conspiracy.*You lose"))
    expect(page.locator("#summary")).to_be_in_viewport(ratio=1)
    shoot(page, f"summary-{size['width']}")

    page = pages(size)
    sit(page, make_game("wolf").new_state(1, {"start": 0}), against="random")
    press(page, page.locator("#hand [data-action]").first)
    press(page, '.seat[data-seat="2"]')
    page.wait_for_selector(action("look {}"))
    expect(page.locator("#summary")).to_contain_text(re.compile(r"You ask .* 2 answers (yes|no)"))
    expect(page.locator("#summary")).to_be_in_viewport(ratio=1)


def test_playback_survives_a_reload_and_skips_only_to_the_end_of_the_round(pages, sit):
    page, state = pages(PHONE), about_to_end_a_round()
    seat = state.current_player
    sit(page, state, seat, pace=1800, against="random")
    page.clock.install()
    page.reload()
    page.wait_for_selector(action("abstain"))
    press(page, action("abstain"))
    page.wait_for_selector("#sheet[open]")
    page.reload()  # with the result unread
    expect(page.locator("#sheet[open]")).to_contain_text("Round 1 is scored")
    shoot(page, "recap")
    moves = page.locator(
        "#log li:text-matches('Round 2 of') ~ li", has_text=re.compile("looks|asks")
    )
    page.wait_for_selector("#close:enabled")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    press_twice(page, "#close", PHONE, "#skip")
    for shown in (0, 1):
        expect(moves).to_have_count(shown)
        expect(page.locator("#sheet[open]")).to_have_count(0)
        page.clock.run_for(1800)
    page.reload()
    page.clock.resume()
    page.wait_for_selector(action("look {}"))
    expect(moves).to_have_count(3)


def test_skipping_stops_at_a_rounds_result(page, sit):
    state = make_game("wolf", num_players=4).new_state(1, {"start": 0})
    while state.current_player or len(state.moves) < 4:
        state.apply(hourglass_move(state.view(state.current_player), 0))
    sit(page, state, pace=1800, against="reckless")
    page.evaluate("pace.append(new Option('', 1e7)); pace.value = 1e7")
    for name in ("declare", "name nobody", "name nobody"):
        press(page, action(name))
        if page.locator("#confirm").count():
            press(page, "#confirm")
    press(page, "#skip")
    expect(page.locator("#sheet[open]")).to_contain_text("Round 1 is scored")
    press(page, "#close")
    page.wait_for_timeout(SLIP)
    expect(page.locator("#log li").last).to_contain_text("You are dealt")
    press(page, "#skip")
    page.wait_for_selector(action("look {}"))


@BOTH_SIZES
def test_every_seat_is_in_sight_while_aiming(pages, sit, size):
    state = make_game("salem", num_players=12).new_state(1)
    while len(state.moves) < 10 or "point" not in state.action_name(state.legal_actions()[0]):
        state.apply(state.legal_actions()[len(state.moves) % len(state.legal_actions())])
    wolf = make_game("wolf", num_players=8).new_state(1)
    for key in range(24):
        wolf.apply(hourglass_move(wolf.view(wolf.current_player), key))
    for state in (state, wolf):  # noqa: B020
        page = pages(size)
        sit(page, state, state.current_player)
        shoot(page, f"turn-{state.game.name}-{size['width']}")
        if state is wolf:
            press(page, action("look {}"))
        page.wait_for_selector(".seat.target")
        shoot(page, f"aiming-{state.game.name}-{size['width']}")
        assert page.evaluate(SEATS_IN_SIGHT) == [True] * state.game.num_seats


def test_friends_join_by_link_talk_as_text_and_come_back(pages, address):
    ann, bob, onlooker = pages(), pages(PHONE), pages()
    name, speech = "<i>Bob</i>", "<img src=x onerror=alert(1)> player 0 is_a wolf"
    ann.goto(address)
    ann.locator(".game", has=ann.get_by_text("Wolf", exact=True)).click()
    ann.get_by_label("With friends").check()
    ann.locator("#setup").get_by_label("Your name").fill("Ann")
    shoot(ann, "friends-setup")
    ann.click("#deal")
    link = ann.get_by_label("The room's link").input_value()
    assert link == ann.url
    ann.wait_for_function("() => document.querySelector('.invitation img').naturalWidth > 0")
    bob.goto(link)
    bob.locator("#join").get_by_label("Your name").fill(name)
    shoot(bob, "friends-join")
    bob.click("#sit")
    expect(ann.locator("#seats")).to_contain_text(name)
    ann.get_by_label("The bot in seat 4").select_option("bayes")
    expect(bob.locator("#seats li").last).to_contain_text("bayes")
    shoot(ann, "friends-waiting")
    press(ann, "#start")

    press(bob, "#show-log")
    bob.fill("#speech", speech)
    bob.press("#speech", "Enter")
    onlooker.goto(link)
    for each in (ann, onlooker):
        expect(each.locator("#log .speech")).to_have_text(f"{name} (1): {speech}")
        expect(each.locator('.seat[data-seat="1"] .who b')).to_have_text(f"{name} (1)")
    expect(onlooker.locator(".mini.secret")).to_have_count(0)
    expect(onlooker.locator("#chat")).to_be_hidden()
    shoot(bob, "friends-chat")
    shoot(ann, "friends-table")

    press(bob, "#leave")
    press(bob, "#confirm")
    bob.get_by_text("go back to it").click()
    expect(bob.locator("#prompt")).to_have_text("A bot is playing your seat.")
    press(bob, "#take-back")
    expect(bob.locator("#take-back")).to_be_hidden()
    expect(bob.locator(".you .mini.secret")).to_have_count(2)
    shoot(bob, "friends-phone")
    press(ann, "#people")
    shoot(ann, "friends-seats")
    ann.locator("#sheet").get_by_label("Chat").uncheck()
    expect(bob.locator("#show-log")).to_contain_text("Log")


def test_a_shared_night_counts_down_for_all_and_friends_play_again(pages, served):
    witch, onlooker = pages(PHONE), pages()
    settings = {"name": "Ann", "is_shared": True, "has_talk": True}
    hosted, token = served.open(
        SALEM.new_state(1, nightfall(0, 2)), "passive", 0, **settings, secret_seconds=4
    )
    onlooker.goto(f"{served.address}/#room={hosted.key}")
    onlooker.wait_for_selector("#join")
    onlooker.evaluate(NOTE_PROMPTS)
    witch.goto(f"{served.address}/#room={hosted.key}&token={token}")
    press(witch, "#start")
    assert token not in witch.url
    press(witch, action("draw"))
    onlooker.wait_for_function("() => prompts.some((it) => /^The witches.* [1-4] s/.test(it))")
    expect(witch.locator("#summary")).to_contain_text("the hourglass chose: Point")
    assert "points at" not in onlooker.inner_text("#log")
    press(witch, action("confess witch"))
    press(witch, "#confirm")
    expect(witch.locator("#sheet")).to_contain_text("The town wins")
    press(witch, "#close")
    press(witch, "#again")
    witch.wait_for_selector("#start")
    expect(witch.locator("#seats")).to_contain_text("Ann (you)")
    assert hosted.setup.next_room in witch.url
