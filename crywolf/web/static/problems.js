// The red line at the top of the page.
import { byId, capitalised } from "./dom.js";

export function complain(message) {
  byId("problem").textContent = message ? capitalised(message) : "";
}

/** Wrap a handler so that its failure is shown on the page. */
export function reported(handler) {
  return async (...given) => {
    complain(null);
    try {
      await handler(...given);
    } catch (error) {
      complain(error.message);
    }
  };
}

byId("problem").onclick = () => complain(null);
