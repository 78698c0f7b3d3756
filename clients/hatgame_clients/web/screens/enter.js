// An entrant's link. The token is kept, and taken out of the address bar.

import { remember } from "../lib/store.js";

export function show(_, token) {
  remember("contest token", token);
  location.replace("#contest");
}
