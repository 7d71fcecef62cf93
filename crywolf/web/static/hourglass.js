// The optional limit on a decision. It waits while the person reads a sheet.
import { isOpen } from "./dialogs.js";
import { byId } from "./dom.js";

let timer;

export function stopHourglass() {
  clearInterval(timer);
  byId("hourglass").hidden = true;
}

export function turnHourglass(seconds, onEmpty) {
  stopHourglass();
  if (!(seconds > 0)) return;
  const sand = byId("sand");
  const show = (left) => {
    sand.value = left;
    byId("seconds").textContent = `${left} s`;
  };
  sand.max = seconds;
  show(seconds);
  byId("hourglass").hidden = false;
  timer = setInterval(() => {
    if (!isOpen()) show(sand.value - 1);
    if (sand.value > 0) return;
    stopHourglass();
    onEmpty();
  }, 1000);
}
