import mimetypes

import pytest
from fastapi.testclient import TestClient

from crywolf.sitting import Sitting
from crywolf.web import lobby as lobby_module
from crywolf.web.app import make_app
from crywolf.web.lobby import Lobby
from crywolf_core import make_game
from crywolf_core.presentation.showing import legal_names
from crywolf_core.replay import Replay
from play.tables import GAMES, nightfall

WOLF = {"game": "wolf", "against": "random"}
SCRIPT = ("point 4", "protect 4", "pass", "declare", "name nobody", "look 0")


def scripted(view):
    return next(name for name in SCRIPT if name in legal_names(view))


def blabbing(view):
    raise ValueError("I am a witch")


def client_of(lobby=None, **options):
    app = make_app(adviser="random", seed=1, lobby=lobby)
    return TestClient(app, base_url="http://localhost:8000", **options)


def begin(client, wanted=WOLF):
    return f"/api/games/{client.post('/api/games', json=wanted).json()['id']}"


def responses(state, actions, policy="scripted"):
    """All that seat 0's browser gets for making `actions`."""
    lobby = Lobby()
    path = f"/api/games/{lobby.add(Sitting(state, f'play.test_web:{policy}', seat=0))}"
    client = client_of(lobby, raise_server_exceptions=False)
    sent = [client.get(path)]
    for decision, action in enumerate(actions):
        sent.append(client.post(f"{path}/moves", json={"decision": decision, "action": action}))
    sent += [client.get(path), client.get(f"{path}/hint")]
    return [(each.status_code, dict(each.headers), each.text) for each in sent]


def test_a_night_looks_the_same_whoever_and_however_many_are_awake():
    game = make_game("salem", num_players=5, characters=False)
    one, three = nightfall(1, 2), nightfall(3, 1, converts=[1, 2])
    states = game.new_state(1, one), game.new_state(2, three)
    first, second = (responses(state, ["draw"]) for state in states)
    assert len(states[0].moves) != len(states[1].moves)
    assert {status for status, _, _ in first} == {200}
    assert first == second


def test_a_declaration_looks_the_same_from_a_wolf_who_names_only_one():
    game, sent, moves = make_game("wolf"), [], []
    rest = [["hunter", "hunter_masked"], ["shepherd_masked", "dog_masked"]]
    wolf, dog = ["wolf", "sheep"], ["dog", "sheep"]
    for second, last in ((wolf, dog), (dog, wolf)):
        cards = [["sheep", "sheep"], second, *rest, last]
        state = game.new_state(1, {"cards": cards, "start": 0, "barred": [2, 3, 4]})
        sent.append(responses(state, ["look 3", "look 3"]))
        moves.append(len(state.moves))
    assert moves[0] != moves[1]
    assert "Player 1 declares" in sent[0][2][2]
    assert sent[0] == sent[1]


def test_an_opponents_error_is_not_sent():
    state = make_game("salem", num_players=5).new_state(1, nightfall(1, 2))
    status, _, text = responses(state, ["draw"], "blabbing")[1]
    assert status == 500 and "witch" not in text


@pytest.mark.parametrize("name", GAMES)
def test_the_hourglass_can_finish_a_game_and_only_then_is_there_a_replay(name):
    client = client_of()
    path = begin(client, {"game": name, "against": "random", "options": {"num_players": 4}})
    table = client.get(path).json()
    assert client.get(f"{path}/replay.json").status_code == 403
    assert client.get(f"{path}/replay.html").status_code == 403
    while not table["is_over"]:
        move = {"decision": table["decision"], "action": None}
        table = client.post(f"{path}/moves", json=move).json()
    state = Replay.from_document(client.get(f"{path}/replay.json").json()).to_state()
    assert table["has_won"] == (table["seat"] in state.position()["winners"])
    assert all(card["icon"] for row in table["scene"]["recap"]["places"] for card in row["cards"])


def test_a_move_is_made_once_and_a_bad_one_changes_nothing():
    client = client_of()
    path = begin(client)
    before = client.get(path).json()
    hinted = client.get(f"{path}/hint").json()["moves"][0]["action"]
    assert (
        client.post(f"{path}/moves", json={"decision": 0, "action": "abstain"}).status_code == 400
    )
    assert client.get(path).json() == before | {"frames": []}
    sent = [client.post(f"{path}/moves", json={"decision": 0, "action": hinted}) for _ in range(2)]
    assert [response.status_code for response in sent] == [200, 409]


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"json": WOLF, "headers": {"origin": "http://localhost:8000"}}, 200),
        ({"json": WOLF, "headers": {"host": "localhost.example"}}, 403),
        ({"json": WOLF, "headers": {"origin": "http://localhost:9000"}}, 403),
        ({"json": WOLF, "headers": {"origin": "null"}}, 403),
        ({"json": WOLF | {"game": "x" * 5000}}, 413),
        ({"content": iter([b"{}"])}, 411),
        ({"content": "{", "headers": {"content-type": "application/json"}}, 422),
        ({"json": {"game": "wolf"}}, 422),
        ({"json": WOLF | {"game": "<b>"}}, 400),
        ({"json": WOLF | {"against": "play.test_web:scripted"}}, 400),
        ({"json": WOLF | {"options": {"num_players": 99}}}, 400),
        ({"json": WOLF | {"options": {"observe_history": 1024}}}, 400),
    ],
)
def test_requests_are_checked(request_, status):
    response = client_of().post("/api/games", **request_)
    assert response.status_code == status
    assert response.headers["content-type"] == "application/json"
    assert "default-src 'self'" in response.headers["content-security-policy"]


def test_open_games_are_capped_and_none_in_play_is_dropped(monkeypatch):
    client = client_of(Lobby(capacity=2))
    first, second = begin(client), begin(client)
    assert client.post("/api/games", json=WOLF).status_code == 429
    client.delete(first)
    third = begin(client)
    assert [client.get(path).status_code for path in (first, third, second)] == [404, 200, 200]
    monkeypatch.setattr(lobby_module, "IDLE_SECONDS", 0)
    begin(client)
    assert [client.get(path).status_code for path in (second, third)] == [200, 404]


def test_scripts_keep_their_type_on_a_system_that_lists_another():
    mimetypes.add_type("text/plain", ".js")
    assert client_of().get("/play.js").headers["content-type"].startswith("text/javascript")
