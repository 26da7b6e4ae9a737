// Starts the console, and opens the user that the URL names.

import { showClock } from "./cards/clock.js";
import { showContext } from "./cards/context.js";
import { showCopying } from "./cards/copy.js";
import { showDeliveries } from "./cards/deliveries.js";
import { showHistory } from "./cards/history.js";
import { askForKeys } from "./cards/key.js";
import { Outcome } from "./cards/outcome.js";
import { showProgrammes } from "./cards/programmes.js";
import { showSpeedAndExpiry } from "./cards/speed-and-expiry.js";
import { showTemplates } from "./cards/templates.js";
import { showTimelines } from "./cards/timelines.js";
import { showTravel } from "./cards/travel.js";
import { showTravellers, showUsers } from "./cards/users.js";
import { showWebhooks } from "./cards/webhooks.js";
import { Page, reveal, setText } from "./page/dom.js";
import { explain } from "./page/refusal.js";
import { restrict } from "./page/rights.js";
import { linkTo, userInUrl } from "./page/route.js";
import { keepPressedInPlace } from "./page/steady.js";
import { DeliveryLog } from "./service/deliveries.js";
import { User } from "./service/user.js";

const LINK_WORDS = { connecting: "Connecting", live: "Live", lost: "Not live" };

const frame = new Page(document.body);
/** Ends all that was started for the cards on show. */
let visit = new AbortController();
/** @type {User | undefined} */
let user;

/** Takes every card off the page, so that nothing of one user or key is left for the next. */
function close() {
  visit.abort();
  user = undefined;
  frame.byId("cards").replaceChildren();
  showLink();
}

function open() {
  close();
  visit = new AbortController();
  const id = userInUrl();
  frame.field("user-id").value = id;
  document.title = id ? `${id} · TimeMachine` : "TimeMachine";
  const page = Page.from(frame.byId("cards-template"));
  frame.byId("cards").append(page.root);
  page.root.classList.add(id ? "has-user" : "has-no-user");
  const reloadTravellers = showTravellers(page, visit.signal);
  if (id) {
    user = new User(id, visit.signal);
    user.on("change", reloadTravellers);
    showUser(page, user);
  } else {
    showUsers(page, visit.signal);
    showTemplates(page, visit.signal);
    showWebhooks(page, visit.signal);
    frame.field("user-id").focus();
  }
}

/** @param {Page} page @param {User} user */
function showUser(page, user) {
  const focused = document.activeElement;
  let hasArrived = false;
  user.onStatus(() => {
    showLink();
    page.root.classList.toggle("is-loaded", Boolean(user.state));
    setText(page.byId("problem"), user.problem ? explain(user.problem) : "");
    if (hasArrived || !(user.state || user.problem)) return;
    hasArrived = true;
    // A tester who has gone on to something else meanwhile keeps their place.
    const isWaiting = [focused, document.body].includes(document.activeElement);
    if (isWaiting) reveal(page.byId(user.state ? "clock-title" : "problem"));
  });
  user.on("change", ({ rights }) => restrict(page, rights));
  const [log, outcome] = [new DeliveryLog(user), new Outcome(page, user)];
  showClock(page, user, outcome);
  showProgrammes(page, user, log, outcome);
  showTimelines(page, user, log, showTravel(page, user, log, outcome));
  showSpeedAndExpiry(page, user, outcome);
  showDeliveries(page, user, log);
  showContext(page, user);
  showCopying(page, user);
  showHistory(page, user);
  scrollTo(0, 0);
  user.connect();
}

function showLink() {
  setText(frame.byId("live"), user ? LINK_WORDS[user.link] : "");
  frame.byId("live").className = user?.link ?? "";
}

frame.onSubmit("user-form", () => {
  const typed = frame.field("user-id").value;
  // A pasted id often brings a space along. An id that really has one is opened by its link.
  const id = typed === userInUrl() ? typed : typed.trim();
  if (id === userInUrl()) open();
  else location.hash = linkTo(id);
});
addEventListener("hashchange", open);
keepPressedInPlace();

askForKeys(frame, { onKey: open, onRefused: close });
open();
