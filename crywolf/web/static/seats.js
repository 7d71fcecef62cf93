// Who sits where: the waiting room before a game, and the sheet of seats during one.
import * as dialogs from "./dialogs.js";
import { byId, capitalised, fill, make } from "./dom.js";
import { reported } from "./problems.js";
import { ask, enter, forget, remember, room, roomPath } from "./room.js";

let menu;

export function useMenu(given) {
  menu = given;
}

const handOver = (seat, policy) => ask("PUT", `/seats/${seat}/bot`, { policy });

function policyChoice(seat, policy) {
  const { opponents } = menu.games.find(({ name }) => name === room.table.game);
  const onchange = reported(({ target }) => handOver(seat, target.value));
  const options = opponents.map((name) => make("option", { value: name, selected: name === policy }, name));
  return make("select", { onchange, "aria-label": `The bot in seat ${seat}` }, options);
}

function seatRow({ name, policy }, seat) {
  const { table } = room;
  const isOwn = seat === table.seat;
  const giveAway = reported(async () => {
    byId("sheet").close();
    await handOver(seat);
  });
  const isOpen = !name && !table.play;
  const mayGiveAway = !policy && (table.play ? (table.is_host || isOwn) && !table.play.is_over : table.is_host && !isOwn);
  return make(
    "li",
    {},
    make("span.faint", {}, seat),
    name ? make("b", {}, make("bdi", {}, name), isOwn && " (you)") : make("span.faint", {}, isOpen ? "Free, or else" : "A bot:"),
    policy && (isOpen && table.is_host ? policyChoice(seat, policy) : make("span", {}, policy, name && " stands in")),
    mayGiveAway && make("button", { onclick: giveAway, "data-give": seat }, table.play ? "Hand to a bot" : "Remove"),
  );
}

const linkField = (value, label) =>
  make("input", { value, readOnly: true, "aria-label": label, onfocus: ({ target }) => target.select() });

function invitation() {
  const { link, play } = room.table;
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(new URL(link).hostname);
  return make(
    "div.invitation",
    {},
    make("img", { src: `/api/${roomPath("/qr.svg")}`, alt: "The link as a QR code" }),
    make(
      "div",
      {},
      make("p", {}, play ? "Anyone with this link can watch." : "Share this link. It shows nobody's cards."),
      linkField(link, "The room's link"),
      isLocal && make("p.faint", {}, "It works only on this computer. For others, start crywolf serve with --host, and open that address."),
    ),
  );
}

export function drawWaitingRoom() {
  const { table } = room;
  const isFull = table.seats.every(({ name }) => name);
  const status = table.is_host
    ? "Start when everyone is here. Bots take the free seats."
    : `${isFull && table.seat === null ? "Every seat is taken, but you can watch. " : ""}The host will start the game.`;
  byId("waiting-title").textContent = `${capitalised(table.game)} for ${table.seats.length}`;
  byId("waiting-for").textContent = status;
  byId("join").hidden = table.seat !== null || table.is_host || isFull;
  byId("start").hidden = !table.is_host;
  fill(byId("seats"), table.seats.map(seatRow));
  if (!byId("invitation").firstChild) fill(byId("invitation"), invitation());
}

export function showSeats() {
  const { table } = room;
  const onchange = reported(({ target }) => ask("PATCH", "", { talk: target.checked }));
  dialogs.showSheet("Seats", [
    make("ul.seats", {}, table.seats.map(seatRow)),
    table.is_host && make("label", {}, make("input", { type: "checkbox", checked: table.has_talk, onchange }), " Chat"),
    invitation(),
    room.token &&
      make(
        "details",
        {},
        make("summary", {}, "Move to another device"),
        make("p", {}, "Whoever opens this link sees your cards and plays for you. Do not share it."),
        linkField(`${table.link}&token=${room.token}`, "Your private link"),
      ),
  ]);
}

/** Leaving never deletes a replay, and ends a game only for someone who plays alone. */
export const leave = reported(async () => {
  const { play, is_shared, is_host, seat } = room.table;
  const isSure = (question, yes) => dialogs.confirmed("Leave?", make("p", {}, question), yes, { asks: false });
  if (!play?.is_over && (!is_shared || (is_host && !play))) {
    if (!(await isSure(is_shared ? "This closes the room for everyone." : "This ends the game for good.", "Leave"))) return;
    await ask("DELETE", "");
    forget();
  } else if (!play?.is_over && seat !== null) {
    if (play && !(await isSure("A bot plays for you until you come back.", "Leave"))) return;
    await handOver(seat);
    if (!play) forget();
  }
  location.assign("/");
});

/** Friends go on to a new room together, where their tokens hold the same seats. */
export const playAgain = reported(async () => {
  if (!room.table.is_shared || !room.token) return leave();
  enter((await ask("POST", "/again")).room, room.token);
  remember({ game: room.table.game });
  location.reload();
});

byId("join").elements.own_name.value = localStorage.getItem("name") ?? "";
byId("join").onsubmit = reported(async (event) => {
  event.preventDefault();
  const name = event.target.elements.own_name.value;
  enter(room.id, (await ask("POST", "/seats", { name })).token);
  remember({ game: room.table.game });
  localStorage.setItem("name", name);
  location.reload();
});
byId("start").onclick = reported(() => ask("POST", "/start"));
byId("waiting-rules").onclick = () => dialogs.showRules(room.handbook);
byId("waiting-leave").onclick = leave;
