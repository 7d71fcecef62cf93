// The room in the page's address, and this browser's token for it.
import { request } from "./api.js";

const REMEMBERED = 50;
const address = new URLSearchParams(location.hash.slice(1));

/** `table` is the server's last word on the room, and `handbook` has its rules and pictures. */
export const room = { id: address.get("room"), token: null, table: null, handbook: null };

export const roomPath = (rest = "") => `rooms/${encodeURIComponent(room.id)}${rest}`;
export const ask = (method, rest, body) => request(method, roomPath(rest), body, room.token);

export const knownRooms = () => JSON.parse(localStorage.getItem("rooms") ?? "[]");
const otherRooms = () => knownRooms().filter(({ id }) => id !== room.id);
const known = () => knownRooms().find(({ id }) => id === room.id);

export function remember(facts) {
  const rooms = [{ id: room.id, time: Date.now(), ...known(), token: room.token, ...facts }, ...otherRooms()];
  localStorage.setItem("rooms", JSON.stringify(rooms.slice(0, REMEMBERED)));
}

/** A mistyped private link must not cost the token that works. */
export function forget() {
  if (known()?.token !== room.token) return;
  localStorage.setItem("rooms", JSON.stringify(otherRooms()));
}

/** People share what is in the address bar, so a token never stays there. */
export function enter(id, token) {
  room.id = id;
  room.token = token ?? known()?.token ?? null;
  history.replaceState(null, "", `#${new URLSearchParams({ room: id })}`);
}

/** A line of the game, with people's names in place of "player 3". */
export function named(line) {
  return line.replace(/\b[Pp]layer (\d+)\b/g, (words, seat) => {
    const name = room.table.seats[seat]?.name;
    return name ? `${name} (${seat})` : words;
  });
}

if (room.id) enter(room.id, address.get("token"));
