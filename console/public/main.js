// Starts the console, and opens the user that the URL names.

import { detailOf, statusOf } from "./api.js";
import { showClock } from "./clock-view.js";
import { showContext } from "./context-view.js";
import { byId, field, onSubmit, setText } from "./dom.js";
import { showHistory } from "./history-view.js";
import { askForKeys } from "./key-view.js";
import { linkTo, userInUrl } from "./route.js";
import { showTimelines } from "./timelines-view.js";
import { showTravel } from "./travel-view.js";
import { reloadTravellers } from "./travellers-view.js";
import { User } from "./user.js";

/** Other users' clocks send no events here. */
const TRAVELLERS_MS = 15_000;
const LINK_WORDS = { connecting: "Connecting", live: "Live", lost: "Not live" };

/** @type {User | undefined} */
let user;

function open() {
  const id = userInUrl();
  user?.close();
  user = id ? new User(id) : undefined;
  field("user-id").value = id;
  document.title = id ? `${id} · TimeMachine` : "TimeMachine";
  showStatus();
  if (user) {
    user.onStatus(showStatus);
    user.on("change", reloadTravellers);
    showClock(user);
    showTimelines(user, showTravel(user));
    showContext(user);
    showHistory(user);
  }
  connect();
}

function connect() {
  user?.connect();
  reloadTravellers();
}

function showStatus() {
  byId("welcome").hidden = Boolean(user);
  for (const section of document.querySelectorAll("[data-needs-user]")) {
    section.toggleAttribute("hidden", !user?.state);
  }
  setText(byId("live"), user ? LINK_WORDS[user.link] : "");
  byId("live").className = user?.link ?? "";
  // The key form speaks for a 401.
  const problem = user?.problem && statusOf(user.problem) !== 401 ? detailOf(user.problem) : "";
  setText(byId("problem"), problem);
}

onSubmit("user-form", () => {
  const typed = field("user-id").value;
  // A pasted id often brings a space along. An id that really has one is opened by its link.
  const id = typed === user?.id ? typed : typed.trim();
  field("user-id").value = id;
  if (id === user?.id) connect();
  else location.hash = linkTo(id);
});
addEventListener("hashchange", open);
// A browser has six connections to a host over HTTP/1.1, so hidden tabs must not hold streams.
document.addEventListener("visibilitychange", () => (document.hidden ? user?.disconnect() : connect()));
setInterval(() => {
  if (!document.hidden && byId("key").hidden) reloadTravellers();
}, TRAVELLERS_MS);

askForKeys(connect);
open();
if (!user) byId("user-id").focus();
