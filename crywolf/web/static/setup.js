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

/** Fill the form from the server's menu. `onDeal` gets the room that is wanted. */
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
  const isShared = () => form.elements.company.value === "friends";
  const showCompany = () => {
    byId("shared-settings").hidden = byId("shared-settings").disabled = !isShared();
    byId("deal").textContent = isShared() ? "Open a room" : "Deal";
  };
  byId("company").onchange = showCompany;
  form.elements.own_name.value = localStorage.getItem("name") ?? "";
  showCompany();
  form.onsubmit = (event) => {
    event.preventDefault();
    const entries = chosen.options.map((it) => [it.name, valueOf(form.elements[it.name], it)]);
    const { against, hourglass, own_name, free_talk, hints, secret_seconds } = form.elements;
    const withFriends = {
      name: own_name.value,
      talk: free_talk.checked,
      hints: hints.checked,
      secret_seconds: Number(secret_seconds.value),
    };
    onDeal({
      game: chosen.name,
      against: against.value,
      options: Object.fromEntries(entries),
      hourglass: Number(hourglass.value),
      shared: isShared(),
      ...(isShared() ? withFriends : { talk: true }),
    });
  };
}

/** The rooms that this browser has sat in, newest first. */
export function listRooms(rooms) {
  const entry = ({ id, game, time, isOver }) =>
    make(
      "li",
      {},
      `${capitalised(game)}, ${new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}: `,
      make("a", { href: `#room=${id}` }, isOver ? "see the result and the replay" : "go back to it"),
    );
  byId("earlier").hidden = rooms.length === 0;
  fill(byId("earlier-rooms"), rooms.map(entry));
}
