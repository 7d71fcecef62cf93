import gymnasium
import numpy as np
import pytest

import salem_env
import wolf_env
from crywolf_core import make_game
from crywolf_core.presentation.scene import FACE_DOWN
from crywolf_core.presentation.showing import (
    choices,
    guide_of,
    legal_names,
    open_scene,
    public_scene,
    seat_scene,
)
from play.tables import GAMES, nightfall, random_states

TABLES = [
    ("wolf", {"num_players": 4}),
    ("wolf", {"num_players": 8, "advanced": True, "rounds": 1}),
    ("salem", {"num_players": 5}),
    ("salem", {"num_players": 12, "rules": "second_edition", "max_turns": 30}),
]


@pytest.mark.parametrize(("name", "options"), TABLES)
def test_every_decision_is_explained_and_the_onlooker_sees_the_same_from_any_seat(name, options):
    game = make_game(name, **options)
    for number, state in enumerate(random_states(game, 5)):
        view = state.view(state.current_player or 0)
        other = state.view((view.seat + 1 + number % 3) % game.num_players)
        assert public_scene(view) == public_scene(other)
        assert sorted(n for each in choices(view) for n in each.names()) == sorted(
            legal_names(view)
        )
        assert bool(seat_scene(view).prompt) != state.is_over
        assert not seat_scene(other).prompt
    assert public_scene(view).recap.title == public_scene(view).call


@pytest.mark.parametrize("name", GAMES)
def test_every_action_has_a_label_and_a_picture_that_exists(name):
    game = make_game(name)
    guide, view = guide_of(game), game.new_state(1).view(0)
    items = [guide.explain(action, view) for action in game.actions.plain + game.actions.targeted]
    items += [item for section in guide.reference(game.options).values() for item in section]
    assert all(item.label for item in items)
    assert {item.icon for item in items} <= {"", *guide.ICONS}


def test_salems_table_shows_the_position():
    position = nightfall(1, 2) | {
        "hands": [[], ["alibi", "alibi"], [], [], ["arson"]],
        "fronts": [[], [], [], ["evidence", "piety"], []],
        "characters": [None, None, None, "george_burroughs", None],
    }
    state = make_game("salem", num_players=5).new_state(1, position)
    places = seat_scene(state.view(1)).places
    assert [str(card) for card in places[1].hand] == ["Alibi x2"]
    assert [card.label for card in places[1].cards].count("Witch") == 1
    assert (places[3].title, places[3].meter) == ("George Burroughs", (3, 8))
    assert [token.label for token in places[3].tokens] == ["Evidence", "Piety"]
    assert (places[4].status, places[4].hand) == ("1 card in hand", ())
    assert places[2].cards == [FACE_DOWN] * 4
    assert "Constable" in [card.label for card in open_scene(state).places[2].cards]


def test_wolfs_tokens_lie_where_they_were_placed_and_say_by_whom():
    state = make_game("wolf").new_state(1, {"start": 3})
    state.apply("look 1")
    clue = state.position()["clues"][0][2]
    places = seat_scene(state.view(2)).places
    assert [[token.label for token in place.tokens] for place in places] == [
        [f"{clue} (P3)"] * (seat == 1) for seat in range(5)
    ]
    assert [place.has_turn for place in places] == [seat == 4 for seat in range(5)]
    assert seat_scene(state.view(3)).places[1].tokens[0].label.startswith("you saw")


@pytest.mark.parametrize("package", [wolf_env, salem_env])
def test_frames_have_one_shape_and_follow_the_game(package):
    env = package.env(render_mode="rgb_array", num_players=8)
    env.reset(seed=1)
    first = env.render()
    for _ in range(6):
        env.step(env.game_state.legal_actions()[-1])
    assert (first.dtype, first.ndim, first.shape[2]) == (np.uint8, 3, 3)
    assert env.render().shape == first.shape
    assert (env.render() != first).any()


def test_frames_at_night_show_neither_who_is_awake_nor_how_many():
    frames = []
    for position in (nightfall(1, 2), nightfall(0, 4, converts=[3])):
        env = salem_env.env(render_mode="rgb_array", num_players=5, characters=False)
        env.reset(seed=1, options={"position": position})
        env.step("draw")
        while "pass" not in legal_names(env.game_state.view(env.game_state.current_player)):
            frames.append(env.render())
            env.step(env.game_state.legal_actions()[0])
    assert len(frames) == 5
    assert all((frame == frames[0]).all() for frame in frames)


@pytest.mark.slow
def test_record_video_writes_a_film(tmp_path):
    pytest.importorskip("moviepy")
    env = gymnasium.make("wolf_env:Wolf-v0", rounds=1, render_mode="rgb_array")
    with gymnasium.wrappers.RecordVideo(env, str(tmp_path / "films")) as filmed:
        _, info = filmed.reset(seed=1)
        is_over = False
        while not is_over:
            _, _, is_over, _, info = filmed.step(int(np.argmax(info["action_mask"])))
    (film,) = (tmp_path / "films").glob("*.mp4")
    assert film.stat().st_size > 10_000


def test_the_town_sleeps_only_at_night():
    state = make_game("salem", num_players=5, characters=False).new_state(1, nightfall(1, 2))
    assert seat_scene(state.view(0)).waiting == "The others are playing…"
    state.apply("draw")
    assert seat_scene(state.view(0)).waiting == "The town sleeps…"
