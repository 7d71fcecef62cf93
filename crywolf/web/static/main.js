// Starts the page: the form for a new game, or else the room in the address.
import { follow, request } from "./api.js";
import { showRules } from "./dialogs.js";
import { byId } from "./dom.js";
import { onPlay } from "./play.js";
import { playFromTheStart, wantedFrames } from "./playback.js";
import { complain, reported } from "./problems.js";
import { ask, enter, forget, knownRooms, remember, room, roomPath } from "./room.js";
import { drawWaitingRoom, useMenu } from "./seats.js";
import { listRooms, prepareSetup } from "./setup.js";
import { useIcons } from "./table.js";

const LOST = "The connection is lost. Trying again…";
const FAILED = "An opponent or the server failed; the server's terminal says why. Reload to try again.";
let isStarting = false;

function showPage(name) {
  document.body.className = name;
  if (name === "choosing") listRooms(knownRooms());
}

/** A person who plays alone reads the rules first, before any hourglass runs. */
const startAlone = reported(async () => {
  if (isStarting) return;
  isStarting = true;
  if (!localStorage.getItem(`knows ${room.table.game}`)) await showRules(room.handbook, "Play");
  localStorage.setItem(`knows ${room.table.game}`, "yes");
  await ask("POST", "/start");
});

function onMessage(table) {
  if (room.token && (!room.table || table.play?.is_over)) remember({ game: table.game, isOver: table.play?.is_over });
  room.table = table;
  if (table.has_failed) complain(FAILED);
  else if (byId("problem").textContent === LOST) complain(null);
  if (table.play) {
    showPage("seated");
    onPlay(table.play);
  } else if (table.is_shared) {
    showPage("waiting");
    drawWaitingRoom();
  } else {
    startAlone();
  }
}

async function sitDown() {
  try {
    room.handbook = await ask("GET", "/handbook");
    useIcons(room.handbook.icons);
    await follow(() => roomPath(`/events${wantedFrames()}`), room.token, onMessage, () => complain(LOST));
  } catch (error) {
    const wasRemoved = error.status === 403 && room.token;
    if (wasRemoved || error.status === 404) forget();
    if (wasRemoved) return location.reload(); // to watch, or to take another seat
    showPage("choosing");
    throw error;
  }
}

const deal = reported(async (wanted) => {
  byId("deal").disabled = true;
  byId("dealing").hidden = false;
  try {
    const made = await request("POST", "rooms", wanted);
    if (wanted.name) localStorage.setItem("name", wanted.name);
    enter(made.room, made.token);
    remember({ game: wanted.game });
    playFromTheStart();
    await sitDown();
  } finally {
    byId("deal").disabled = false;
    byId("dealing").hidden = true;
  }
});

addEventListener("hashchange", () => location.reload());

reported(async () => {
  const menu = await request("GET", "menu");
  prepareSetup(menu, deal);
  useMenu(menu);
  if (room.id) await sitDown();
  else showPage("choosing");
})();
