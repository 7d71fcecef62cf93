// The form that starts a game.
import { byId, capitalised, fill, make } from "./dom.js";

const readable = (value) => capitalised(String(value).replaceAll("_", " "));

function field({ name, label, allowed, default: initial }) {
  if (allowed.length === 0) {
    return make("label.check", {}, make("input", { type: "checkbox", name, checked: initial }), label);
  }
  const option = (value) => make("option", { value, selected: value === initial }, readable(value));
  return make("label", {}, label, make("select", { name }, allowed.map(option)));
}

function valueOf(control, { allowed }) {
  return allowed.length === 0 ? control.checked : allowed[control.selectedIndex];
}

/** Fill the form from the server's menu. `onDeal` gets the game wanted and the hourglass's seconds. */
export function prepareSetup(menu, onDeal) {
  const form = byId("setup");
  let chosen, picked;
  form.elements.against.onchange = (event) => (picked = event.target.value);
  const choose = (game) => {
    chosen = game;
    fill(byId("options"), game.options.map(field));
    const opponent = (name) => make("option", { value: name, selected: name === picked }, name);
    fill(form.elements.against, game.opponents.map(opponent));
  };
  const offer = (game, number) =>
    make(
      "label.game",
      {},
      make("input", { type: "radio", name: "game", checked: number === 0, onchange: () => choose(game) }),
      make("b", {}, capitalised(game.name)),
      make("span", {}, game.pitch),
    );
  fill(byId("games"), menu.games.map(offer));
  choose(menu.games[0]);
  form.onsubmit = (event) => {
    event.preventDefault();
    const entries = chosen.options.map((it) => [it.name, valueOf(form.elements[it.name], it)]);
    const against = form.elements.against.value;
    const wanted = { game: chosen.name, against, options: Object.fromEntries(entries) };
    onDeal(wanted, Number(form.elements.hourglass.value));
  };
}
